package tests

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
)

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func utf16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text) // all of UTF-8 fits
		return encoded
	}
}

// savedForms turns a clean text into what real programs write.
var savedForms = map[string]func(string) string{
	"clean":              func(text string) string { return text },
	"CRLF":               crlf,
	"BOM":                func(text string) string { return "\uFEFF" + text },
	"BOM and CRLF":       func(text string) string { return "\uFEFF" + crlf(text) },
	"UTF-16LE":           utf16(unicode.LittleEndian),
	"UTF-16BE":           utf16(unicode.BigEndian),
	"UTF-16LE and CRLF":  func(text string) string { return utf16(unicode.LittleEndian)(crlf(text)) },
	"decomposed accents": norm.NFD.String,
	"no final newline":   func(text string) string { return strings.TrimSuffix(text, "\n") },
	"blank lines on top": func(text string) string { return "\n\n" + text },
}

const menu = "---\ntitle: Café\ntags: [thé]\nseats: 4\n---\n## Entrées\n\n- crème 🦉\n- soup\n\n## Drinks\n\nWater #été\n"

func TestSavedFormsReadLikeCleanFiles(t *testing.T) {
	t.Parallel()
	for name, save := range savedForms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, s := serve(t, files{"menu.md": save(menu), "clean.md": strings.ReplaceAll(menu, "é", "o")})
			s.get("menu").wantNoWarning().want(args{
				"title": "Café", "tags": []string{"thé", "été"}, "properties.seats": 4, "word_count": s.get("clean").get("word_count"), "size_bytes": len(save(menu)),
			})
			outline := s.call("list_sections", args{"slug": "menu"}).want(args{"has_front_matter": true})
			wantSlugs(t, outline.column("sections", "anchor"), "entrées", "drinks")
			contains(t, s.call("get_document", args{"slug": "menu", "section": "Entrées"}).str("markdown"), "🦉")
			s.call("list_documents", args{"tags": []string{"été"}}).want(args{"total": 1, "documents.0.slug": "menu"})
			s.call("search", args{"query": "crème tag:thé"}).want(args{"total": 1, "results.0.slug": "menu", "results.0.section": "Entrées"})
			s.get("Café").want(args{"slug": "menu"})
		})
	}
}

func TestSavedFormsSurviveEdits(t *testing.T) {
	t.Parallel()
	for name, save := range savedForms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l, s := serve(t, files{"menu.md": save(menu)})
			original, want := s.versions("menu").str("versions.0.version_id"), menu
			for _, step := range []struct {
				toolCall
				before, after string
			}{
				{toolCall{"update_document", args{"section": "Entrées", "append": "- pie\n- tart"}}, "- soup\n", "- soup\n- pie\n- tart\n"},
				{toolCall{"update_document", args{"properties": args{"open": true}}}, "seats: 4\n", "seats: 4\nopen: true\n"},
				{toolCall{"edit_document", args{"find": "crème 🦉\n- soup", "replace": "stew\n- broth"}}, "crème 🦉\n- soup", "stew\n- broth"},
				{toolCall{"update_document", args{"append": "Wine\n"}}, "#été\n", "#été\n\nWine\n"},
				{toolCall{"update_document", args{"section": "Drinks", "section_content": "Milk\n"}}, "Water #été\n\nWine", "Milk"},
			} {
				s.call(step.tool, with(step.arguments, "slug", "menu"))
				want = strings.Replace(want, step.before, step.after, 1)
				l.wantFile("menu.md", save(want))
			}
			s.update("menu", args{"markdown": s.get("menu").str("markdown")}).want(args{"changed": false})
			s.restore("menu", original)
			l.wantFile("menu.md", save(menu))
		})
	}
}

func TestWindows1252IsReadButNotEdited(t *testing.T) {
	t.Parallel()
	content := files{"menu.md": "# Caf\xe9\n\n\x93Cr\xe8me\x94 \x805\n"}
	l, s := serve(t, content)
	s.get("menu").want(args{"title": "Café", "markdown": "# Café\n\n“Crème” €5\n"}).wantWarning("Windows-1252")
	wantSlugs(t, s.found("crème"), "menu")
	s.fail("not_text", "update_document", args{"slug": "menu", "append": "x"})
	s.fail("not_text", "edit_document", args{"slug": "menu", "find": "5", "replace": "6"})
	l.wantOnly(content)
	s.restore("menu", s.call("delete_document", args{"slug": "menu", "confirm": true}).str("version_id"))
	l.wantOnly(content)
}

func TestClassicMacLineEndsAreReadAndKept(t *testing.T) {
	t.Parallel()
	l, s := serve(t, files{"old.md": "---\rtitle: Garden\r---\r## Beds\r\r- kale\r\r## Shed\r"})
	s.update("old", args{"section": "Beds", "append": "- leek\r\n- bean"}).want(args{"title": "Garden"})
	l.wantFile("old.md", "---\rtitle: Garden\r---\r## Beds\r\r- kale\r- leek\r- bean\r\r## Shed\r")
}
