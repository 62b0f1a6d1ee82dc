package tests

import (
	"strings"
	"testing"
)

const manual = "---\naliases: [Handbook]\n---\n# The Manual\n\n## Install\n\n### Setup\n\none\n\n#### Deep\n\n" +
	"Use\n---\n\n```\n## Code\n```\n\n### Setup\n\ntwo\n\n## A > B\n\nwhole\n"

func TestReadsAcceptEveryNameOfADocument(t *testing.T) {
	t.Parallel()
	l, s := serve(t, files{"guides/Set up.md": manual, "a/twin.md": "1", "b/twin.md": "2", "x.markdown": "3", "LOUD.MD": "4", "C# tips.md": "5", "no.txt": "6"})
	wantSlugs(t, s.listed(), "C# tips", "LOUD.MD", "a/twin", "b/twin", "guides/Set up", "x.markdown")
	for _, name := range []string{"guides/Set up", "guides/Set up.md", "mdbot://documents/guides/Set%20up", "Set up", "The Manual", "Handbook", l.path("guides/Set up.md")} {
		s.get(name).want(args{"slug": "guides/Set up", "markdown": manual, "size_bytes": len(manual), "truncated": false})
	}
	for slug, text := range (files{"x.markdown": "3", "LOUD.MD": "4", "C# tips": "5"}) {
		s.get(slug).want(args{"slug": slug, "markdown": text})
	}
	contains(t, s.fail("ambiguous", "get_document", args{"slug": "twin"}), "a/twin", "b/twin")
	contains(t, s.fail("not_found", "get_document", args{"slug": "guides/Setup"}), "guides/Set up")
	s.fail("not_found", "get_document", args{"slug": "no.txt"})
	s.fail("not_found", "list_sections", args{"slug": "guides"})
}

func TestSlugsMatchInEitherUnicodeForm(t *testing.T) {
	t.Parallel()
	const composed, decomposed = "caf\u00e9/r\u00e9sum\u00e9", "cafe\u0301/re\u0301sume\u0301"
	for _, c := range [][2]string{{composed, decomposed}, {decomposed, composed}} {
		onDisk, asked := c[0], c[1]
		l, s := serve(t, files{onDisk + ".md": "- a\n"})
		s.get(asked).want(args{"markdown": "- a\n"})
		s.update(asked, args{"append": "- b"})
		s.versions(asked).want(args{"total": 2})
		l.wantOnly(files{onDisk + ".md": "- a\n- b\n"})
	}
}

func TestReadASection(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{"manual.md": manual})
	const first, second = "### Setup\n\none\n\n#### Deep", "### Setup\n\ntwo"
	for name, want := range map[string]string{
		"Install > Setup": first, "#setup": first, "#setup-1": second, "Use > Setup": second,
		"## Install": "## Install\n\n" + first, "Use": "Use\n---\n\n```\n## Code\n```\n\n" + second,
		"A > B": "## A > B\n\nwhole", "#---": "---\naliases: [Handbook]\n---",
	} {
		equal(t, name, strings.TrimSpace(s.call("get_document", args{"slug": "manual", "section": name}).str("markdown")), want)
	}
	equal(t, "slug#anchor", strings.TrimSpace(s.get("manual#setup-1").str("markdown")), second)
	contains(t, s.fail("ambiguous", "get_document", args{"slug": "manual", "section": "Setup"}), "#setup", "#setup-1")
	s.fail("not_found", "get_document", args{"slug": "manual", "section": "Code"})
}

func TestReadLines(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{"abc.md": "---\nk: v\n---\na\nb\nc\n"})
	read := func(arguments args) string {
		return s.call("get_document", with(arguments, "slug", "abc")).str("markdown")
	}
	equal(t, "a range", read(args{"start_line": 4, "end_line": 5}), "a\nb\n")
	equal(t, "to the end", read(args{"start_line": 5}), "b\nc\n")
	equal(t, "from the start", read(args{"end_line": 2}), "---\nk: v\n")
	equal(t, "past the end", read(args{"start_line": 6, "end_line": 99}), "c\n")
	equal(t, "numbers count the front matter", strings.Fields(read(args{"line_numbers": true, "include_metadata": false})), strings.Fields("4 a 5 b 6 c"))
	s.fail("invalid_argument", "get_document", args{"slug": "abc", "start_line": 99})
	s.fail("invalid_argument", "get_document", args{"slug": "abc", "start_line": 5, "end_line": 4})
}

func TestOutline(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{"manual.md": manual, "flat.md": "Two words\n"})
	outline := s.call("list_sections", args{"slug": "manual"}).want(args{"has_front_matter": true, "revision": s.get("manual").get("revision")})
	wantSlugs(t, outline.column("sections", "title"), "The Manual", "Install", "Setup", "Use", "Setup", "A > B")
	wantSlugs(t, outline.column("sections", "level"), "1", "2", "3", "2", "3", "2")
	wantSlugs(t, outline.column("sections", "line"), "4", "6", "8", "14", "21", "25")
	for i, anchor := range outline.column("sections", "anchor") {
		text := s.call("get_document", args{"slug": "manual", "section": "#" + anchor}).str("markdown")
		equal(t, "size_bytes of "+anchor, outline.column("sections", "size_bytes")[i], asJSON(t, len(text)))
	}
	s.call("list_sections", args{"slug": "manual", "max_level": 6, "offset": 3, "limit": 1}).want(args{"total": 7, "sections.0.title": "Deep", "sections.1": nil})
	s.call("list_sections", args{"slug": "flat"}).want(args{"has_front_matter": false, "word_count": 2, "sections": []any{}})
}

func TestReadSeesAnotherProgramsEditAtOnce(t *testing.T) {
	t.Parallel()
	l, s := serve(t, files{"owl.md": "one\n"})
	l.setModified("owl.md", "2020-01-01")
	before := s.get("owl").str("revision")
	// The same size and time, which no comparison of stamps could tell apart.
	l.write("owl.md", "two\n")
	l.setModified("owl.md", "2020-01-01")
	if s.get("owl").want(args{"markdown": "two\n"}).str("revision") == before {
		t.Error("the revision did not change with the bytes")
	}
}
