package tests

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type args map[string]any

// reply is a tool's result, or a resource that is JSON.
type reply struct {
	t      *testing.T
	fields any
	text   string
	failed bool
}

// send may be called from any goroutine. Only a failure of the protocol is an error.
func (s *server) send(tool string, arguments args) (reply, error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	result, err := s.session.CallTool(ctx, &mcp.CallToolParams{Name: "mdbot_" + tool, Arguments: arguments})
	if err != nil {
		return reply{}, fmt.Errorf("%s: %w", tool, err)
	}
	r := reply{t: s.t, fields: result.StructuredContent, failed: result.IsError}
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			r.text += text.Text
		}
	}
	if r.text == "" || r.fields == nil {
		return r, fmt.Errorf("%s: the reply lacks its text or its structuredContent: %+v", tool, result)
	}
	return r, nil
}

func (s *server) try(tool string, arguments args) reply {
	s.t.Helper()
	r, err := s.send(tool, arguments)
	must(s.t, err)
	return r
}

// call expects success, and asks again while the reply says that it is partial.
func (s *server) call(tool string, arguments args) (r reply) {
	s.t.Helper()
	eventually(s.t, "a complete reply from "+tool, func() bool {
		r = s.try(tool, arguments)
		return r.get("partial") != true
	})
	if r.failed {
		s.t.Fatalf("%s %.200q failed: %s", tool, fmt.Sprint(arguments), r.text)
	}
	return r
}

// fail expects an error with the code, or with one of several between bars, and returns its message.
func (s *server) fail(codes, tool string, arguments args) string {
	s.t.Helper()
	r := s.try(tool, arguments)
	code, _ := r.get("error.code").(string)
	if !r.failed || !slices.Contains(strings.Split(codes, "|"), code) {
		s.t.Errorf("%s %.200q: want the error %s, got: %.500s", tool, fmt.Sprint(arguments), codes, r.text)
		return ""
	}
	message := r.str("error.message")
	if cause, next, _ := strings.Cut(message, ". "); cause == "" || next == "" {
		s.t.Errorf("%q does not give both a cause and a next step", message)
	}
	contains(s.t, r.text, code, message)
	return message
}

func (s *server) update(slug string, arguments args) reply {
	s.t.Helper()
	return s.call("update_document", with(arguments, "slug", slug))
}

func (s *server) get(slug string) reply {
	s.t.Helper()
	return s.call("get_document", args{"slug": slug})
}

func (s *server) versions(slug string) reply {
	s.t.Helper()
	return s.call("get_versions", args{"slug": slug, "limit": 100})
}

// found is the slugs that a search gives, best first.
func (s *server) found(query string) []string {
	s.t.Helper()
	return s.call("search", args{"query": query}).column("results", "slug")
}

// listed is every slug in the library, sorted.
func (s *server) listed() []string {
	s.t.Helper()
	slugs := []string{}
	for {
		page := s.call("list_documents", args{"limit": 100, "offset": len(slugs), "sort_by": "title"})
		more := page.column("documents", "slug")
		if slugs = append(slugs, more...); len(more) == 0 || len(slugs) >= page.num("total") {
			return sorted(slugs)
		}
	}
}

func (s *server) awaitListed(want ...string) {
	s.t.Helper()
	eventually(s.t, fmt.Sprint("the list ", want), func() bool { return slices.Equal(s.listed(), sorted(want)) })
}

func (s *server) awaitFound(query string, want ...string) {
	s.t.Helper()
	eventually(s.t, fmt.Sprint("the search for ", query, " to give ", want), func() bool { return slices.Equal(s.found(query), want) })
}

// readOn reads as an agent does that follows each notice, and returns the pieces without their notices.
func (s *server) readOn(arguments args) (pieces []string) {
	s.t.Helper()
	for {
		r := s.call("get_document", arguments)
		text := r.str("markdown")
		if r.get("truncated") != true {
			return append(pieces, text)
		}
		at := strings.LastIndex(text, "\n")
		if at <= 0 {
			s.t.Fatalf("a cut read has nothing before its notice: %.200q", text)
		}
		pieces = append(pieces, text[:at])
		contains(s.t, text[at:], "mdbot_get_document", fmt.Sprint("start_line=", r.num("next_line")))
		arguments = args{"slug": arguments["slug"]}
		for _, word := range strings.Fields(text[at:]) {
			if name, value, isArgument := strings.Cut(strings.TrimRight(word, ",.]"), "="); isArgument {
				arguments[name] = value
			}
		}
	}
}

func (s *server) tryResource(uri string) (*mcp.ResourceContents, error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	result, err := s.session.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})
	if err != nil {
		return nil, err
	}
	if len(result.Contents) != 1 {
		return nil, fmt.Errorf("%s has %d contents", uri, len(result.Contents))
	}
	return result.Contents[0], nil
}

func (s *server) resource(uri string) reply {
	s.t.Helper()
	content, err := s.tryResource(uri)
	must(s.t, err)
	r := reply{t: s.t, text: content.Text}
	if content.MIMEType == "application/json" {
		must(s.t, json.Unmarshal([]byte(r.text), &r.fields))
	}
	return r
}

// status waits until the library is scanned and indexed.
func (s *server) status() (r reply) {
	s.t.Helper()
	eventually(s.t, "the index to be ready", func() bool {
		r = s.resource("mdbot://status")
		return r.get("index.ready") == true
	})
	return r
}

func (s *server) tools() []*mcp.Tool {
	s.t.Helper()
	list, err := s.session.ListTools(s.t.Context(), nil)
	must(s.t, err)
	return list.Tools
}

// get follows a path such as "results.0.slug". It is nil if there is no such field.
func (r reply) get(path string) any {
	value := r.fields
	for step := range strings.SplitSeq(path, ".") {
		list, _ := value.([]any)
		if index, err := strconv.Atoi(step); err == nil && index < len(list) {
			value = list[index]
		} else {
			object, _ := value.(map[string]any)
			value = object[step]
		}
	}
	return value
}

func field[T any](r reply, path string) T {
	r.t.Helper()
	value, ok := r.get(path).(T)
	if !ok {
		r.t.Fatalf("%s is not a %T in %.1000s", path, value, asJSON(r.t, r.fields))
	}
	return value
}

func (r reply) str(path string) string {
	r.t.Helper()
	return field[string](r, path)
}

func (r reply) num(path string) int {
	r.t.Helper()
	number, err := strconv.Atoi(asJSON(r.t, r.get(path)))
	if err != nil {
		r.t.Fatalf("%s is not a whole number in %.1000s", path, asJSON(r.t, r.fields))
	}
	return number
}

// column is one field of every item in a list.
func (r reply) column(list, name string) []string {
	r.t.Helper()
	values := []string{}
	for i := range field[[]any](r, list) {
		values = append(values, fmt.Sprint(r.get(fmt.Sprintf("%s.%d.%s", list, i, name))))
	}
	return values
}

// want compares fields by their JSON.
func (r reply) want(fields args) reply {
	r.t.Helper()
	for path, want := range fields {
		equal(r.t, path, asJSON(r.t, r.get(path)), asJSON(r.t, want))
	}
	return r
}

// wantWarning expects the words among the warnings, in both forms of the reply.
func (r reply) wantWarning(words ...string) reply {
	r.t.Helper()
	warnings, _ := r.get("warnings").([]any)
	if len(warnings) == 0 {
		r.t.Errorf("no warning in: %.500s", r.text)
		return r
	}
	contains(r.t, fmt.Sprint(warnings), words...)
	contains(r.t, r.text, fmt.Sprint(warnings[0]))
	return r
}

func (r reply) wantNoWarning() reply {
	r.t.Helper()
	return r.want(args{"warnings": nil})
}
