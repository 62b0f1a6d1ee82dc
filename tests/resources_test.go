package tests

import (
	"net/url"
	"strings"
	"testing"
)

func documentURI(slug string) string {
	return "mdbot://documents/" + strings.ReplaceAll(url.PathEscape(slug), "%2F", "/")
}

func TestResourcesAreListed(t *testing.T) {
	t.Parallel()
	_, s := serve(t, nil)
	resources, err := s.session.ListResources(t.Context(), nil)
	must(t, err)
	contains(t, asJSON(t, resources), `"mdbot://documents"`, `"mdbot://status"`)
	templates, err := s.session.ListResourceTemplates(t.Context(), nil)
	must(t, err)
	contains(t, asJSON(t, templates), "mdbot://documents/{slug}")
}

// pagedSlugs follows mdbot://documents from page to page.
func (s *server) pagedSlugs() (slugs []string, pages int) {
	s.t.Helper()
	for uri := "mdbot://documents"; uri != ""; pages++ {
		page := s.resource(uri)
		slugs = append(slugs, page.column("documents", "slug")...)
		uri, _ = page.get("next").(string)
	}
	return slugs, pages
}

func TestDocumentsResourceComesInPages(t *testing.T) {
	t.Parallel()
	_, s := serve(t, numberedNotes(230))
	want := s.listed()
	slugs, pages := s.pagedSlugs()
	wantSlugs(t, slugs, want...)
	if len(slugs) != 230 || pages < 2 {
		t.Errorf("%d documents came in %d pages", len(slugs), pages)
	}
}

func TestDocumentResourceIsTheFileItself(t *testing.T) {
	t.Parallel()
	content := files{"a/Set up.md": "\uFEFF---\r\nk: v\r\n---\r\nText", "50% #1?.md": "odd\n", "🦉.md": "owl\n", "empty.md": ""}
	_, s := serve(t, content)
	for name, text := range content {
		slug := strings.TrimSuffix(name, ".md")
		for _, uri := range []string{documentURI(slug), "mdbot://documents/" + url.PathEscape(slug)} {
			got, err := s.tryResource(uri)
			must(t, err)
			equal(t, uri, [2]string{got.MIMEType, got.Text}, [2]string{"text/markdown", text})
		}
	}
	for _, uri := range []string{documentURI("missing"), "mdbot://nothing"} {
		if _, err := s.tryResource(uri); err == nil {
			t.Errorf("%s could be read", uri)
		}
	}
}

func TestStatusGivesSizeProgressAndModes(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{"a.md": "123", "b.md": "4567"})
	s.status().want(args{
		"document_count": 2, "size_bytes": 7, "index.indexed_documents": 2, "search_modes": []string{"fulltext", "regex"}, "skipped": []any{},
	})
}

func TestSyncCopiesAreDocumentsAndReported(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{"Note.md": "a", "Note 2.md": "b", "Note (conflicted copy).md": "c", "Chapter 2.md": "d"})
	wantSlugs(t, s.listed(), "Chapter 2", "Note", "Note (conflicted copy)", "Note 2")
	status := s.status()
	wantSlugs(t, status.column("sync_conflicts", "slug"), "Note", "Note")
	wantSlugs(t, sorted(status.column("sync_conflicts", "copy")), "Note (conflicted copy)", "Note 2")
}
