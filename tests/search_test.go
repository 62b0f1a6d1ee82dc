package tests

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSearchFindsChineseText(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{"cha.md": "我们周末用Redis记录绿茶价格。\n", "other.md": "今天下雨。\n"})
	for _, query := range []string{"绿茶", "茶", "绿茶价格", "redis"} {
		snippet := s.call("search", args{"query": query}).want(args{"total": 1, "results.0.slug": "cha"}).str("results.0.snippet")
		contains(t, strings.ToLower(strings.ReplaceAll(snippet, "*", "")), query)
		lacks(t, snippet, string(utf8.RuneError))
	}
}

func TestSearchFindsIdentifiers(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{"ship.md": "OPS-0917 moved max_idle_conns to cfg/pool.toml in 7.12.3.\n", "other.md": "Nothing.\n"})
	for _, identifier := range []string{"OPS-0917", "max_idle_conns", "cfg/pool.toml", "7.12.3"} {
		wantSlugs(t, s.found(identifier), "ship")
		wantSlugs(t, s.found(`"`+identifier+`"`), "ship")
	}
}

func TestAnyStringIsAQuery(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{"oven.md": "Verdict: it's warm or hot.\n"})
	for _, query := range []string{"verdict: warm", `it's "warm`, "warm OR", "warm -cold"} {
		wantSlugs(t, s.found(query), "oven")
	}
	for _, query := range []string{"-cold", "***", `"`, "(", "NEAR(a b)", "tag:", "[:]", "after:soon", "a\x00b", "-", "'; --", "🦉"} {
		s.call("search", args{"query": query}).want(args{"mode": "fulltext"})
	}
}

func TestDocumentsWithSymbolsForNamesAreFound(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{"🦉.md": "Night bird.\n", "§.md": "Night law.\n", "zebra.md": "Night horse.\n"})
	wantSlugs(t, sorted(s.found("night")), "zebra", "§", "🦉")
	for _, title := range []string{"🦔?", "On/Off #4 [draft]"} {
		slug := s.call("create_document", args{"title": title, "markdown": "Day."}).str("slug")
		lacks(t, slug, "/")
		s.get(slug).want(args{"title": title})
	}
}

func TestSearchUnderstandsWordsAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{
		"deploy.md": "We roll back a failed deployment with the previous image.\n", "run.md": "She was running.\n",
		"cafe.md": "Crème brûlée.\n", "cpp.md": "Templates in C++.\n", "c.md": "Pointers in C.\n", "js.md": "Call Array.prototype.map on it.\n",
		"ja.md": "東京でラーメンを食べた。\n", "ko.md": "서울에서 김치를 먹었다.\n",
		"a.md": "# Kiln Care\n\nShort.\n", "b.md": "# Kiln care and more kiln care\n\n" + strings.Repeat("Kiln care. ", 30),
	})
	for query, want := range map[string]string{
		"how do we roll back when everything breaks?": "deploy", "runs": "run", "creme brulee": "cafe", "deploymnet": "deploy",
		"C++": "cpp", "Array.prototype.map": "js", "prototype": "js", "ラーメン": "ja", "김치": "ko", "kiln care": "a",
	} {
		equal(t, "the best hit for "+query, s.call("search", args{"query": query}).get("results.0.slug"), any(want))
	}
}

func TestSearchOperatorsAndFilters(t *testing.T) {
	t.Parallel()
	l := newLibrary(t, files{
		"pots/red.md": "---\ntags: [clay/red]\nstatus: done\n---\n# Bowl\n\nkiln fired slowly\n",
		"blue.md":     "---\ntags: [glass]\nproject: Studio\nstatus: open\n---\n# Vase\n\nfired kiln, like a bowl\n",
	})
	l.setModified("pots/red.md", "2020-06-15")
	l.setModified("blue.md", "2022-06-15")
	s := l.serve()
	for query, want := range map[string]string{
		`"kiln fired"`: "pots/red", "kiln -slowly": "blue", "kiln tag:CLAY": "pots/red", "tag:glass": "blue", "kiln path:pots": "pots/red",
		"title:bowl": "pots/red", "content:slowly": "pots/red", "kiln project:studio": "blue", "kiln after:2021-01-01": "blue",
		"kiln before:2021-01-01": "pots/red", "kiln [status:open]": "blue",
	} {
		equal(t, query, s.found(query), []string{want})
	}
	for _, mode := range []string{"fulltext", "regex"} {
		search := args{"query": "kiln", "mode": mode, "limit": 1}
		s.call("search", with(search, "project", "Studio")).want(args{"total": 1, "results.0.slug": "blue", "mode": mode})
		s.call("search", with(search, "tags", []string{"clay"})).want(args{"total": 1, "results.0.slug": "pots/red"})
	}
}

func TestSearchPointsAtTheBestSection(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{"sea/boat.md": "---\ntags: [wood]\n---\n# Boat\n\n## Hull\n\n" + strings.Repeat("Plank ", 200) + "\n\n## Sail\n\nPatch the canvas, OPS-17.\n"})
	for _, search := range []args{{"query": "canvas"}, {"query": `OPS-\d+`, "mode": "regex"}} {
		r := s.call("search", search).want(args{
			"total": 1, "results.0.slug": "sea/boat", "results.0.title": "Boat", "results.0.line": 12, "results.0.project": "sea", "results.0.tags": []string{"wood"},
		})
		contains(t, r.str("results.0.snippet"), "canvas")
		contains(t, s.call("get_document", args{"slug": "sea/boat", "section": r.str("results.0.section")}).str("markdown"), "## Sail")
		lacks(t, s.call("search", with(search, "include_snippets", false)).want(args{"results.0.snippet": nil}).text, "Patch")
	}
}

func TestSearchModesWithoutTheModel(t *testing.T) {
	t.Parallel()
	_, s := serve(t, files{"oven.md": "Warm.\n"})
	s.call("search", args{"query": "warm", "mode": "hybrid"}).want(args{"mode": "fulltext", "results.0.slug": "oven"}).wantWarning()
	contains(t, s.fail("unavailable", "search", args{"query": "warm", "mode": "semantic"}), "`mdbot model install`")
	s.fail("invalid_argument", "search", args{"query": "(", "mode": "regex"})
}

func TestSearchSeesEveryAcknowledgedWrite(t *testing.T) {
	t.Parallel()
	l, writer := serve(t, files{"other.md": "Other.\n"})
	reader := l.serve()
	wantFresh := func(query string, want ...string) {
		t.Helper()
		for _, s := range []*server{reader, writer} {
			if r := s.try("search", args{"query": query}); r.get("partial") != true {
				wantSlugs(t, r.column("results", "slug"), want...)
			}
		}
	}
	for round := range 5 {
		slug := fmt.Sprint("note", round)
		writer.call("create_document", args{"title": slug, "markdown": "heron"})
		wantFresh("heron", slug)
		writer.update(slug, args{"markdown": "walrus"})
		wantFresh("heron")
		wantFresh("walrus", slug)
		writer.call("delete_document", args{"slug": slug, "confirm": true})
		wantFresh("walrus")
	}
}
