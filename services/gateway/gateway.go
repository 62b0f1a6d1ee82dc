// Package gateway is the service that agents talk to: it turns MCP's tools and resources into calls of
// the other services, and decides who may make them. It stores nothing.
package gateway

import (
	"context"
	"encoding/json"

	"github.com/mdbot/mdbot/internal/rpc"
	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
	"github.com/mdbot/mdbot/services/gateway/internal/resources"
	"github.com/mdbot/mdbot/services/gateway/internal/tools"
)

// Config is what a gateway offers, and the services behind it.
type Config struct {
	Library mdbotv1.LibraryServiceClient
	Search  mdbotv1.SearchServiceClient
	Version string
	// ReadOnly leaves out the tools that write.
	ReadOnly bool
	// Tools names sets and single tools. None means all.
	Tools []string
	// TruncateBytes bounds the text in a reply. Zero lifts the bound.
	TruncateBytes int
}

// Gateway serves one library.
type Gateway struct {
	config    Config
	selection tools.Selection
}

// Result is the outcome of a tool call.
type Result = tools.Result

// Status is the content of mdbot://status.
type Status = resources.Status

// New fails if the configuration names an unknown tool.
func New(config Config) (*Gateway, error) {
	selection, err := tools.Select(config.Tools, config.ReadOnly)
	return &Gateway{config, selection}, err
}

func (g *Gateway) newConnection() *tools.Connection {
	return &tools.Connection{Library: g.config.Library, Search: g.config.Search, TruncateBytes: g.config.TruncateBytes}
}

func (g *Gateway) resources(c *tools.Connection) resources.Reader {
	return resources.Reader{Connection: c, Version: g.config.Version, ReadOnly: g.config.ReadOnly}
}

// Call runs one tool outside any MCP session. Its name may lack the prefix.
func (g *Gateway) Call(ctx context.Context, author, name string, arguments json.RawMessage) Result {
	return g.call(ctx, g.newConnection(), author, name, arguments)
}

func (g *Gateway) call(ctx context.Context, c *tools.Connection, author, name string, arguments json.RawMessage) Result {
	tool := tools.Find(name)
	if tool == nil {
		return Failure(tools.Unknown(name))
	}
	if err := g.selection.Check(tool); err != nil {
		return Failure(err)
	}
	return tool.Call(rpc.WithAuthor(ctx, author), c, arguments)
}

// Status reads mdbot://status outside any MCP session.
func (g *Gateway) Status(ctx context.Context) (Status, error) {
	return g.resources(g.newConnection()).Status(ctx)
}

// Failure is the result that carries an error.
func Failure(err error) Result { return tools.Failure(err) }

// ToolSummary describes a tool for people.
type ToolSummary struct{ Name, Description, Parameters string }

// Tools describes every tool.
func Tools() []ToolSummary {
	var summaries []ToolSummary
	for _, tool := range tools.All {
		summaries = append(summaries, ToolSummary{tool.FullName(), tool.Description, tool.Usage()})
	}
	return summaries
}
