package tests

import "testing"

func TestSettingAPropertyAddsOneLine(t *testing.T) {
	t.Parallel()
	const keys = "---\nleaves: 2031-07-04 # early\nwith: \"[[Otter]]\"\nzip: 01230\n"
	l, s := serve(t, files{"trip.md": keys + "---\nPack.\n"})
	s.update("trip", args{"properties": args{"booked": true}})
	l.wantFile("trip.md", keys+"booked: true\n---\nPack.\n")
	s.get("trip").want(args{"properties.leaves": "2031-07-04", "properties.with": "[[Otter]]", "properties.booked": true})
}

func TestPropertiesReadBackAsGiven(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{"none.md": "Text.\n", "yaml.md": "---\nk: 1\n---\nText.\n", "equals.md": "===\nk: 1\n===\nText.\n", "toml.md": "+++\nk = 1\n+++\nText.\n"})
	values := args{
		"k": 2, "day": "2031-07-04", "zip": "01230", "word": "true", "colon": "a: b # c", "lines": "a\n---\nb\n", "link": "[[Otter]]",
		"ratio": 1.5, "off": false, "zero": 0, "empty": "", "list": []any{"a", "b, c"}, "nested": args{"x": 1}, "odd key: here": "é🦉",
	}
	for _, slug := range []string{"none", "yaml", "equals", "toml"} {
		s.update(slug, args{"properties": values})
		s.get(slug).want(args{"properties": values}).wantNoWarning()
		s.call("get_document", args{"slug": slug, "include_metadata": false}).want(args{"markdown": "Text.\n"})
	}
}

func TestTagsOfANewDocumentJoinItsOwnFrontMatter(t *testing.T) {
	t.Parallel()
	_, s := serve(t, nil)
	s.call("create_document", args{"title": "Pot", "tags": []string{"clay"}, "project": "Kiln", "markdown": "---\ncone: 6\ntags: [glaze]\n---\nFired.\n"})
	s.get("pot").want(args{"properties.cone": 6, "tags": []string{"glaze", "clay"}, "project": "Kiln", "title": "Pot"})
	s.call("get_document", args{"slug": "pot", "include_metadata": false}).want(args{"markdown": "Fired.\n"})
}

func TestFrontMatterSurvivesARoundTripWithoutIt(t *testing.T) {
	t.Parallel()
	l, s := serve(t, files{"bees.md": "---\nhives: 3\n---\nCalm.\n"})
	read := s.call("get_document", args{"slug": "bees", "include_metadata": false}).
		want(args{"markdown": "Calm.\n", "properties": nil, "word_count": nil})
	s.update("bees", args{"markdown": read.str("markdown") + "Busy.\n"})
	l.wantFile("bees.md", "---\nhives: 3\n---\nCalm.\nBusy.\n")
}

func TestBrokenFrontMatterIsStillText(t *testing.T) {
	t.Parallel()
	l, s := serve(t, files{"soup.md": "---\nnote: salt: lots\n---\nSimmer.\n"})
	wantSlugs(t, s.listed(), "soup")
	wantSlugs(t, s.found("simmer"), "soup")
	s.get("soup").wantWarning("front matter")
	s.update("soup", args{"append": "Serve."}).wantWarning("front matter")
	s.fail("invalid_argument", "update_document", args{"slug": "soup", "add_tags": []string{"hot"}})
	s.call("edit_document", args{"slug": "soup", "find": "salt: lots", "replace": `"salt: lots"`}).wantNoWarning()
	l.wantFile("soup.md", "---\nnote: \"salt: lots\"\n---\nSimmer.\n\nServe.\n")
	s.get("soup").want(args{"properties.note": "salt: lots"})
}

func TestTitleProjectAndTagsHaveTheirSources(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{
		"top/keys.md":    "---\nTitle: From Key\nProject: Named\nTags: [2031, \"#hash\"]\n---\n# Heading\n",
		"top/in/head.md": "---\ncategory: Filed\ntag: one, two three\n---\n```\n# Code\n```\n\nSetext\n======\n",
		"top/in/bare.md": "Text #茶 #a/b #123 `#code`\n",
		"root.md":        "+++\ntitle = \"Toml\"\ntags = [\"t\"]\ndate = 2020-02-03\n+++\n",
		"dated.md":       "---\ncreated: 2019-05-06T07:08:09Z\n---\n",
	})
	s.get("top/keys").want(args{"title": "From Key", "project": "Named", "tags": []string{"2031", "hash"}})
	s.get("top/in/head").want(args{"title": "Setext", "project": "Filed", "tags": []string{"one", "two", "three"}})
	s.get("top/in/bare").want(args{"title": "bare", "project": "top", "tags": []string{"茶", "a/b"}})
	s.get("root").want(args{"title": "Toml", "project": "", "tags": []string{"t"}})
	created := s.call("list_documents", args{"sort_by": "created"}).column("documents", "created_at")
	contains(t, created[3], "2020-02-03T")
	equal(t, "created_at", created[4], "2019-05-06T07:08:09Z")
}

func TestNewTitleKeepsTheSlug(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{"key.md": "---\ntitle: Old\n---\n", "head.md": "# Old\n", "bare.md": "Text.\n"})
	for _, slug := range []string{"key", "head", "bare"} {
		s.update(slug, args{"title": "New: #1"}).want(args{"slug": slug, "title": "New: #1"})
		s.get(slug).want(args{"title": "New: #1"})
	}
}

func TestOnlyRealInlineTagsCount(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{"web.md": "#real [up](#top) a.html#part <!-- #old --> $x #y z$ <i style=\"color: #fab\">i</i>\n"})
	s.call("list_tags", nil).want(args{"tags": []args{{"tag": "real", "count": 1}}})
}
