package tests

import (
	"strings"
	"testing"
)

const garden = "# Garden\n\n## Beds\n\n- kale\n\n## Shed\n\n- rake\n"

func TestUpdateChangesOnlyItsTarget(t *testing.T) {
	t.Parallel()
	const (
		front = "---\ntags: [a, b] # mine\n---\n"
		title = "# Boat\n\n"
		intro = "Intro.\n\n"
		hull  = "## Hull\n\nold\n\n### Paint\n\nred\n\n"
		sail  = "## Sail\n\n- main\n"
		body  = title + intro + hull + sail
	)
	l, s := serve(t, nil)
	for name, c := range map[string]struct {
		change args
		want   string
	}{
		"markdown keeps front matter":    {args{"markdown": "New.\n"}, front + "New.\n"},
		"markdown brings front matter":   {args{"markdown": "---\nk: v\n---\nNew.\n"}, "---\nk: v\n---\nNew.\n"},
		"append text":                    {args{"append": "End."}, front + body + "\nEnd.\n"},
		"append an item":                 {args{"append": "- jib"}, front + body + "- jib\n"},
		"prepend below the title":        {args{"prepend": "First."}, front + title + "First.\n\n" + intro + hull + sail},
		"prepend an item":                {args{"section": "Sail", "prepend": "- jib"}, front + title + intro + hull + "## Sail\n\n- jib\n- main\n"},
		"append to a subsection":         {args{"section": "Hull > Paint", "append": "blue"}, front + title + intro + hull + "blue\n\n" + sail},
		"replace a section":              {args{"section": "## Hull", "section_content": "new"}, front + title + intro + "## Hull\n\nnew\n\n" + sail},
		"replace a section's heading":    {args{"section": "#hull", "section_content": "## Keel\n\nnew\n"}, front + title + intro + "## Keel\n\nnew\n\n" + sail},
		"delete a section":               {args{"section": "Hull", "delete_section": true}, front + title + intro + sail},
		"replace front matter":           {args{"section": "#---", "section_content": "---\nk: v\n---\n"}, "---\nk: v\n---\n" + body},
		"delete front matter":            {args{"section": "#---", "delete_section": true}, body},
		"set tags":                       {args{"tags": []string{"c"}}, "---\ntags: [c] # mine\n---\n" + body},
		"add and remove tags":            {args{"add_tags": []string{"c", "B"}, "remove_tags": []string{"a"}}, "---\ntags: [b, c] # mine\n---\n" + body},
		"set the project":                {args{"project": "Sea"}, "---\ntags: [a, b] # mine\nproject: Sea\n---\n" + body},
		"text and a property in one go":  {args{"append": "- jib", "properties": args{"crew": 2}}, "---\ntags: [a, b] # mine\ncrew: 2\n---\n" + body + "- jib\n"},
		"remove one key and set another": {args{"properties": args{"TAGS": nil, "k": "v"}}, "---\nk: v\n---\n" + body},
	} {
		t.Run(name, func(t *testing.T) {
			l.in(t).save(name+".md", front+body)
			r := s.in(t).update(name, c.change).want(args{"slug": name, "changed": true, "merged": false})
			l.in(t).wantFile(name+".md", c.want)
			s.in(t).get(name).want(args{"revision": r.get("revision"), "word_count": r.get("word_count"), "title": r.get("title")})
		})
	}
}

func TestListItemJoinsItsListAndNoSectionIsInvented(t *testing.T) {
	t.Parallel()
	l, s := serve(t, files{"garden.md": garden})
	s.update("garden", args{"section": "Beds", "append": "- leek"})
	s.fail("not_found", "update_document", args{"slug": "garden", "section": "Pond", "append": "- leek"})
	l.wantFile("garden.md", "# Garden\n\n## Beds\n\n- kale\n- leek\n\n## Shed\n\n- rake\n")
}

func TestReplacingASectionWarnsOfWhatItDropsAndDoubles(t *testing.T) {
	t.Parallel()
	l, s := serve(t, files{"boat.md": "## Hull\n\nold\n\n### Paint\n\nred\n\n## Sail\n\nwhite\n"})
	s.update("boat", args{"section": "Hull", "section_content": "## Hull\n\nnew\n\n## Sail\n\nblue\n"}).wantWarning("Paint", "Sail")
	l.wantFile("boat.md", "## Hull\n\nnew\n\n## Sail\n\nblue\n\n## Sail\n\nwhite\n")
}

func TestWriteThatChangesNothingMakesNoVersion(t *testing.T) {
	t.Parallel()
	l, s := serve(t, files{"garden.md": garden})
	before := survey(t, l.dir)
	read := s.call("get_document", args{"slug": "garden", "section": "Beds"})
	for _, change := range []args{
		{"markdown": garden}, {"section": "Beds", "section_content": read.str("markdown")}, {"remove_tags": []string{"none"}}, {"title": "Garden"},
	} {
		s.update("garden", change).want(args{"changed": false, "revision": read.get("revision")})
	}
	s.versions("garden").want(args{"total": 1})
	equal(t, "the folder", survey(t, l.dir), before)
}

func TestUpdateRefusesContradictions(t *testing.T) {
	t.Parallel()
	l, s := serve(t, files{"garden.md": garden})
	for _, change := range []args{
		{}, {"markdown": ""}, {"markdown": "a", "append": "b"}, {"append": "a", "prepend": "b"}, {"section_content": "a"},
		{"delete_section": true}, {"section": "Beds"}, {"section": "Beds", "markdown": "a"},
		{"section": "Beds", "section_content": "a", "delete_section": true},
	} {
		s.fail("invalid_argument", "update_document", with(change, "slug", "garden"))
	}
	l.wantOnly(files{"garden.md": garden})
}

func TestWritesTakeNoGuess(t *testing.T) {
	t.Parallel()
	content := files{"home/garden.md": "# My Plot\n", "twins.md": "## A\n\n1\n\n## A\n\n2\n"}
	l, s := serve(t, content)
	s.status()
	for _, guess := range []string{"garden", "My Plot", "home/gardn"} {
		contains(t, s.fail("not_found", "update_document", args{"slug": guess, "append": "x"}), "home/garden")
		s.fail("not_found", "edit_document", args{"slug": guess, "find": "Plot", "replace": "x"})
		s.fail("not_found", "delete_document", args{"slug": guess, "confirm": true})
	}
	contains(t, s.fail("ambiguous", "update_document", args{"slug": "twins", "section": "A", "append": "x"}), "#a", "#a-1")
	l.wantOnly(content)
}

func TestEditDocument(t *testing.T) {
	t.Parallel()
	const text = "## One\n\na.b tea\n\n## Two\n\naxb tea\n"
	l, s := serve(t, nil)
	for name, c := range map[string]struct {
		edit args
		want string
	}{
		"find and replace are literal": {args{"find": "a.b", "replace": `$1\n&`}, "## One\n\n$1\\n& tea\n\n## Two\n\naxb tea\n"},
		"an empty replacement deletes": {args{"find": "a.b ", "replace": ""}, "## One\n\ntea\n\n## Two\n\naxb tea\n"},
		"expected count":               {args{"find": "tea", "replace": "rum", "expected_count": 2}, strings.ReplaceAll(text, "tea", "rum")},
		"within a section":             {args{"find": "tea", "replace": "rum", "section": "Two"}, "## One\n\na.b tea\n\n## Two\n\naxb rum\n"},
		"across lines":                 {args{"find": "tea\n\n## Two\n\n", "replace": ""}, "## One\n\na.b axb tea\n"},
		"more edits":                   {args{"find": "One", "replace": "1", "more_edits": []args{{"find": "Two", "replace": "2"}}}, "## 1\n\na.b tea\n\n## 2\n\naxb tea\n"},
		"lines":                        {args{"start_line": 3, "end_line": 5, "replace": "gone"}, "## One\n\ngone\n\naxb tea\n"},
	} {
		t.Run(name, func(t *testing.T) {
			l, s := l.in(t), s.in(t)
			l.save(name+".md", text)
			edit := with(with(c.edit, "slug", name), "base_revision", s.get(name).str("revision"))
			preview := s.call("edit_document", with(edit, "dry_run", true))
			l.wantFile(name+".md", text)
			s.versions(name).want(args{"total": 1})
			contains(t, preview.str("diff_markdown"), "\n-", "\n+")
			s.call("edit_document", edit).want(args{"changed": true, "diff_markdown": preview.get("diff_markdown")})
			l.wantFile(name+".md", c.want)
		})
	}
}

func TestEditThatDoesNotFitChangesNothingAndSaysWhere(t *testing.T) {
	t.Parallel()
	content := files{"rota.md": "Mon: tea\n\nTue: tea\n\nWed: strong coffee\n"}
	l, s := serve(t, content)
	const anyMismatch = "invalid_argument|ambiguous|not_found"
	refusal := func(codes string, edit args) string {
		t.Helper()
		return s.fail(codes, "edit_document", with(with(edit, "slug", "rota"), "replace", "x"))
	}
	contains(t, refusal(anyMismatch, args{"find": "tea"}), "1", "3")
	contains(t, refusal(anyMismatch, args{"find": "Wed: strong cofee"}), "strong coffee")
	refusal(anyMismatch, args{"find": "tea", "expected_count": 3})
	refusal(anyMismatch, args{"find": "Mon", "more_edits": []args{{"find": "Sun", "replace": "y"}}})
	revision := s.get("rota").str("revision")
	contains(t, refusal("invalid_argument", args{"start_line": 1, "end_line": 1}), "base_revision")
	refusal("invalid_argument", args{})
	refusal("invalid_argument", args{"find": "Mon", "start_line": 1, "end_line": 1, "base_revision": revision})
	refusal("invalid_argument", args{"start_line": 3, "end_line": 1, "base_revision": revision})
	refusal("invalid_argument", args{"start_line": 90, "end_line": 91, "base_revision": revision})
	l.wantOnly(content)
}

func TestRepliesSayWhatWasEasyToMiss(t *testing.T) {
	t.Parallel()
	l, s := serve(t, files{"note.md": "Keep this.\n"})
	dry := s.call("edit_document", args{"slug": "note", "find": "this", "replace": "that", "dry_run": true})
	contains(t, dry.text, "nothing was written", "would change", "+Keep that.")
	l.wantFile("note.md", "Keep this.\n")
	s.update("note", args{"markdown": " \n"}).wantWarning("empty")
}
