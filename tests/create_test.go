package tests

import (
	"path"
	"strings"
	"testing"
)

func TestSlugComesFromTheTitle(t *testing.T) {
	t.Parallel()
	l, s := serve(t, files{"Taken.md": "Mine.\n"})
	for _, c := range [][2]string{
		{"Release Plan", "release-plan"}, {"Release Plan", "release-plan-2"}, {"release plan", "release-plan-3"},
		{"Café Привет 绿茶", "café-привет-绿茶"}, {"???", "untitled"}, {"taken", "taken-2"},
	} {
		r := s.call("create_document", args{"title": c[0], "markdown": "Text.\n"}).
			want(args{"title": c[0], "slug": c[1], "file_path": l.path(c[1] + ".md")})
		s.get(c[1]).want(args{"title": c[0], "revision": r.get("revision")})
	}
	l.wantFile("Taken.md", "Mine.\n")
}

func TestOddTitlesGiveUsableSlugs(t *testing.T) {
	t.Parallel()
	for kind, content := range map[string]files{"folder": nil, "vault": {".obsidian/app.json": "{}"}} {
		t.Run(kind, func(t *testing.T) {
			_, s := serve(t, content)
			var slugs []string
			for _, title := range []string{"🦔?", "On/Off #4 [draft]", "../up", ".hidden", "CON", "notes.md", `a\b:c*"<>|^`, "dot.", strings.Repeat("é", 300)} {
				slug := s.call("create_document", args{"title": title, "markdown": "Text.\n"}).str("slug")
				if strings.ContainsAny(slug, `/\:*?"<>|#^[]`) || strings.EqualFold(slug, "con") || strings.Trim(slug, ". ") != slug {
					t.Errorf("%q gave the slug %q, which Windows or a wikilink cannot hold", title, slug)
				}
				s.update(slug, args{"append": "More."}).want(args{"slug": slug, "title": title})
				slugs = append(slugs, slug)
			}
			wantSlugs(t, s.listed(), sorted(slugs)...)
		})
	}
}

func TestVaultKeepsCaseAndSpaces(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{".obsidian/app.json": "{}"})
	s.call("create_document", args{"title": "Release Plan", "markdown": "x"}).want(args{"slug": "Release Plan"})
	s.call("create_document", args{"title": "release plan", "markdown": "x"}).want(args{"slug": "release plan-2"})
}

func TestCreateInAFolderOrAtASlug(t *testing.T) {
	t.Parallel()
	l, s := serve(t, nil)
	const text = "# Set up\n\nText.\n"
	create := args{"title": "Set up", "markdown": text}
	s.call("create_document", with(create, "folder", "a/b")).want(args{"slug": "a/b/set-up"})
	s.call("create_document", with(create, "slug", "Guides/Café 1")).want(args{"slug": "Guides/Café 1"})
	s.call("create_document", with(create, "slug", "plain.md")).want(args{"slug": "plain"})
	for _, taken := range []string{"Guides/Café 1", "guides/CAFÉ 1", "Guides/Cafe\u0301 1", "plain"} {
		s.fail("already_exists", "create_document", args{"title": "Other", "markdown": "Other.", "slug": taken})
	}
	s.fail("invalid_argument", "create_document", with(with(create, "slug", "x"), "folder", "y"))
	s.fail("invalid_argument", "create_document", args{"title": " ", "markdown": "x"})
	s.fail("invalid_argument", "create_document", with(create, "slug", path.Join("plain.md", "below")))
	l.wantOnly(files{"a/b/set-up.md": text, "Guides/Café 1.md": text, "plain.md": text})
}
