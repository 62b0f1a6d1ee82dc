// Package resources defines the MCP resources under mdbot://.
package resources

import (
	"context"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mdbot/mdbot/internal/fault"
	"github.com/mdbot/mdbot/internal/slug"
	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
	"github.com/mdbot/mdbot/services/gateway/internal/tools"
)

const (
	documentsURI = "mdbot://documents"
	statusURI    = "mdbot://status"

	typeJSON     = "application/json"
	typeMarkdown = "text/markdown"

	documentsPerPage = 100
)

// Reader serves the resources to one client.
type Reader struct {
	Connection *tools.Connection
	Version    string
	ReadOnly   bool
}

// Register lists the resources on a server.
func (r Reader) Register(server *mcp.Server) {
	server.AddResource(&mcp.Resource{
		URI: documentsURI, Name: "documents", MIMEType: typeJSON,
		Description: "All documents by slug, a page at a time; next is the URI of the next page.",
	}, r.read)
	server.AddResource(&mcp.Resource{
		URI: statusURI, Name: "status", MIMEType: typeJSON,
		Description: "The library's size, index progress, search modes and skipped files.",
	}, r.read)
	server.AddResourceTemplate(&mcp.ResourceTemplate{
		URITemplate: slug.URIPrefix + "{slug}", Name: "document", MIMEType: typeMarkdown,
		Description: "A whole document, never truncated.",
	}, r.read)
}

// ReadAny goes ahead of the SDK's routing. Clients send slugs with bare slashes, spaces and emoji,
// which a URI template does not match.
func (r Reader) ReadAny(ctx context.Context, req *mcp.ReadResourceRequest) (mcp.Result, error) {
	result, err := r.read(ctx, req)
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (r Reader) read(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := req.Params.URI
	content := &mcp.ResourceContents{URI: uri, MIMEType: typeJSON}
	var err error
	switch address, query, _ := strings.Cut(uri, "?"); {
	case address == statusURI:
		content.Text, err = asJSON(r.Status(ctx))
	case address == documentsURI:
		content.Text, err = asJSON(r.documents(ctx, query))
	case strings.HasPrefix(uri, slug.URIPrefix):
		content.MIMEType = typeMarkdown
		content.Text, err = r.document(ctx, uri)
	default:
		err = fault.New(fault.NotFound, "There is no resource %.200q", uri).Then("Use %s, %s{slug} or %s", documentsURI, slug.URIPrefix, statusURI)
	}
	if err != nil {
		return nil, protocolError(uri, fault.From(err))
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{content}, Cacheable: mcp.Cacheable{CacheScope: "private"}}, nil
}

func (r Reader) document(ctx context.Context, uri string) (string, error) {
	res, err := r.Connection.Library.GetDocument(ctx, &mdbotv1.GetDocumentRequest{Slug: uri})
	if err == nil {
		r.Connection.NoteRead(res.GetDocument())
	}
	return res.GetMarkdown(), err
}

type documentsPage struct {
	*tools.DocumentList
	Next string `json:"next,omitempty"`
}

func (r Reader) documents(ctx context.Context, query string) (page documentsPage, err error) {
	paging := tools.Paging{Limit: documentsPerPage}
	values, _ := url.ParseQuery(query) // what does not parse is not a parameter
	for name := range values {
		target := map[string]*int32{"offset": &paging.Offset, "limit": &paging.Limit}[name]
		number, err := strconv.ParseUint(values.Get(name), 10, 28)
		if target == nil || err != nil {
			return page, fault.New(fault.InvalidArgument, "%s takes only offset and limit, as whole numbers", documentsURI).Then("Follow the next field of each page")
		}
		*target = int32(number)
	}
	// By slug, so that an edit between two pages moves nothing.
	page.DocumentList, err = tools.ListDocuments(ctx, r.Connection, paging, &mdbotv1.ListDocumentsRequest{Sort: mdbotv1.SortOrder_SORT_ORDER_SLUG})
	if err == nil && page.NextOffset > 0 {
		values.Set("offset", strconv.Itoa(int(page.NextOffset)))
		page.Next = documentsURI + "?" + values.Encode()
	}
	return page, err
}

func asJSON(value any, err error) (string, error) {
	if err != nil {
		return "", err
	}
	encoded, err := json.Marshal(value)
	return string(encoded), err
}

func protocolError(uri string, failure *fault.Error) error {
	data, _ := json.Marshal(map[string]any{"uri": uri, "code": failure.Code})
	code := int64(jsonrpc.CodeInvalidParams)
	if failure.Code == fault.Unavailable || failure.Code == fault.Internal {
		code = jsonrpc.CodeInternalError
	}
	return &jsonrpc.Error{Code: code, Message: failure.Error(), Data: data}
}
