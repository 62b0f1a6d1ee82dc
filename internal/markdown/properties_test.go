package markdown

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

func joined(pieces []string, separator string, most int) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, most), func(s []string) string { return strings.Join(s, separator) })
}

var bodies = joined([]string{
	"", "", "", "# A", "## B", "## B ##", "### Café", "#", "Title\n===", "Sub\n---", "text #tág [[lïnk]] [a](b)", "  ", "***", "---", "===",
	"- item", "-", "  - [ ] task", "1. one", "> quote", "> ## Q", ">", "- # L", "  ## indented", "    code", "\tcode", "```", "~~~\n# no\n~~~",
	"<div", "<!--", "-->", "| a |\n|---|", "[ref]: url",
}, "\n", 14)

var frontMatters = []string{"", "", "---\ntitle: T\ntags: [a]\n---\n", "\n===\na: 1\n===\n", "+++\na = 1\n+++\n", "---\na: b: c\n---\n"}

// documents have any line ends, and may lack the last.
var documents = rapid.Custom(func(t *rapid.T) string {
	source := rapid.SampledFrom(frontMatters).Draw(t, "front matter") + bodies.Draw(t, "body")
	if rapid.Bool().Draw(t, "final newline") {
		source += "\n"
	}
	return strings.Replace(source, "\n", "\r\n", rapid.SampledFrom([]int{0, 3, -1}).Draw(t, "CRLFs"))
})

func TestSectionEditsLeaveTheRestAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, content := Parse(documents.Draw(t, "document")), bodies.Draw(t, "content")
		for _, h := range d.Headings() {
			if h.Nested {
				continue
			}
			name, before, after := "#"+h.Anchor, d.Text[:h.Start], d.Text[h.End:]
			if after == "" && !endsLine(d.Text) {
				before = trimLineEnds(before)
			}
			for _, op := range []operation{replacingSection(name, content), appending(name, content), prepending(name, content), deleting(name)} {
				got, _ := edited(t, d.Text, op)
				if !strings.HasPrefix(got, before) || !strings.HasSuffix(got[len(before):], after) {
					t.Fatalf("editing %s gave %q", name, got)
				}
				if got != "" {
					same(t, "final newline", endsLine(got), endsLine(d.Text))
				}
			}
		}
	})
}

func TestAddedProseKeepsTheOutline(t *testing.T) {
	outline := func(source string) (titles []string) {
		for _, h := range Parse(source).Headings() {
			titles = append(titles, strconv.Itoa(h.Level)+h.Title)
		}
		return titles
	}
	rapid.Check(t, func(t *rapid.T) {
		d := Parse(documents.Draw(t, "document"))
		added := rapid.SampledFrom([]string{"prose", "- item", "| row |", "===", "<div>", "> quote"}).Draw(t, "added")
		for _, h := range d.Headings() {
			if h.Nested {
				continue
			}
			for _, op := range []operation{appending("#"+h.Anchor, added), prepending("#"+h.Anchor, added)} {
				if got, warnings := edited(t, d.Text, op); len(warnings) == 0 {
					same(t, "outline of "+strconv.Quote(got), outline(got), outline(d.Text))
				}
			}
		}
	})
}

func TestWritingOwnTextBackChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := Parse(documents.Draw(t, "document"))
		ops := []operation{replacingText(d.Text), replacingText(ToLF(d.Text[d.BodyStart():])), replacingLines(1, d.LineCount(), ToLF(d.Text))}
		if front := d.FrontMatter(); front.Present {
			ops = append(ops, replacingSection("#---", d.slice(front.Range)), changing(MetadataChange{Properties: front.Properties}))
		}
		for _, h := range d.Headings() {
			ops = append(ops, replacingSection("#"+h.Anchor, d.Text[h.Start:h.End]), replacingSection("#"+h.Anchor, ToLF(d.Text[h.BodyStart:h.End])))
		}
		for _, op := range ops {
			got, _ := edited(t, d.Text, op)
			same(t, "text", got, d.Text)
		}
	})
}

func TestVariantsReadLikeCleanFiles(t *testing.T) {
	summary := func(source string, linesAbove int) (facts []any) {
		d := Parse(source)
		m := d.Metadata()
		facts = []any{m.Title, m.Tags, m.WordCount, m.Properties, len(m.Warnings)}
		for _, h := range d.Headings() {
			facts = append(facts, h.Level, h.Title, h.Anchor, h.Line-linesAbove, h.Parent)
		}
		for _, l := range d.Links() {
			facts = append(facts, norm.NFC.String(l.Target), l.Line-linesAbove)
		}
		for _, task := range d.Tasks() {
			facts = append(facts, task.Text, task.Line-linesAbove)
		}
		return facts
	}
	rapid.Check(t, func(t *rapid.T) {
		clean := terminated(ToLF(documents.Draw(t, "document")))
		want := summary(clean, 0)
		same(t, "CRLF", summary(withLineEnds(clean, "\r\n"), 0), want)
		same(t, "NFD", summary(norm.NFD.String(clean), 0), want)
		same(t, "no final newline", summary(trimLineEnd(clean), 0), want)
		same(t, "blank lines above", summary("\n \n"+clean, 2), want)
	})
}

func TestRecordedHeadingsAreGoldmarks(t *testing.T) {
	stock := goldmark.DefaultParser()
	rapid.Check(t, func(t *rapid.T) {
		source := bodies.Draw(t, "body") + "\n"
		var got, want []int
		for _, h := range parseStructure(source, 0).headings {
			got = append(got, h.level)
		}
		err := ast.Walk(stock.Parse(text.NewReader([]byte(source))), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
			if h, ok := n.(*ast.Heading); ok && entering {
				want = append(want, h.Level)
			}
			return ast.WalkContinue, nil
		})
		same(t, "levels", []any{got, err}, []any{want, nil})
	})
}

func TestCutsCoverTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, budget := Parse(documents.Draw(t, "document")), rapid.IntRange(8, 60).Draw(t, "budget")
		for at := 0; at < len(d.Text); {
			end := d.Cut(Range{at, len(d.Text)}, budget)
			if end-at > budget || (end-at < budget/2 && end < len(d.Text)) || !utf8.ValidString(d.Text[at:end]) {
				t.Fatalf("cut %q at %d", d.Text[at:end], at)
			}
			at = end
		}
	})
}

var markupNoise = joined([]string{
	"[", "]", "[[", "]]", "(", ")", "<", ">", "`", "$", "%%", "#", "\\", "!", "|", "\"", "'", ":", ": ", ",", "{", "}", "&", "*", "-", "- ", "=", "?", "@",
	"---", "...", "<<", "\n", "\r", "\t", " ", "a", "é", "0", "1.5", "e", "null", "~", "yes", "2031-07-04", "\u00a0", "\u2028",
}, "", 12)

var strs = rapid.OneOf(markupNoise, rapid.String())

func TestAnyTextCanBeRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		noise := markupNoise.Draw(t, "noise") + markupNoise.Draw(t, "more")
		for _, source := range []string{noise, "# " + noise, "---\na: " + noise + "\n---\n", "+++\na = " + noise + "\n+++\n"} {
			d := Parse(source)
			if _, err := json.Marshal(d.Metadata()); err != nil {
				t.Fatal(err)
			}
			for _, l := range d.Links() {
				if !slices.IsSorted([]int{l.Range.Start, l.TargetRange.Start, l.TargetRange.End, l.FragmentRange.Start, l.FragmentRange.End, l.Range.End, len(source)}) {
					t.Fatalf("ranges out of order: %+v", l)
				}
			}
			for _, h := range d.Headings() {
				if !slices.IsSorted([]int{h.Start, h.BodyStart, h.End, len(source)}) {
					t.Fatalf("offsets out of order: %+v", h)
				}
			}
		}
	})
}

func jsonValues(depth int) *rapid.Generator[any] {
	number := rapid.SampledFrom([]json.Number{"0", "-7", "2.5", "1e3", "9007199254740993"})
	scalars := rapid.OneOf(strs.AsAny(), rapid.Bool().AsAny(), number.AsAny())
	if depth == 0 {
		return scalars
	}
	inner := jsonValues(depth - 1)
	return rapid.OneOf(scalars, rapid.SliceOfN(inner, 0, 3).AsAny(), rapid.MapOfN(strs, inner, 0, 3).AsAny())
}

func TestASetKeyReadsBackAndOthersStay(t *testing.T) {
	styles := map[string][]string{
		"---": {
			": x", ": 01230 # c", ":", ": # c", ": 'x'", ": \"x\n  y\"", ": [a, 'b'] # c", ": [\n  a, # c\n  b\n  ]", ": {k: 1}",
			":\n- a\n- b", ":\n  - a # c\n  - k: 1\n    j: 2", ":\n  k: 1\n  j:\n  - a", ": |\n  x\n\n  # y", ": >-\n  x", ":\n  x\n  y", ": é\n\n# c",
		},
		"+++": {" = 1", "='x' # c", " = 2031-07-04", " = [\n  'a', # c\n]", " = \"\"\"\nx = 1\n\"\"\"", " = {k = 1}", " = []\n\n# c"},
	}
	rapid.Check(t, func(t *rapid.T) {
		fence := rapid.SampledFrom([]string{"---", "+++"}).Draw(t, "fence")
		style := rapid.SampledFrom(styles[fence])
		head, tail := fence+"\nfirst"+style.Draw(t, "first")+"\n", "last"+style.Draw(t, "last")+"\n"
		source := head + "Key" + style.Draw(t, "middle") + "\n" + tail + fence + "\nBody\n"
		key, value := "Key", jsonValues(2).Draw(t, "value")
		if other := strs.Draw(t, "other key"); !isBlank(other) && rapid.Bool().Draw(t, "new") {
			key = other
		} else if rapid.IntRange(0, 5).Draw(t, "remove") == 0 {
			value = nil
		}
		got, _ := edited(t, source, changing(MetadataChange{Properties: map[string]any{key: value}}))
		want := maps.Clone(Parse(source).FrontMatter().Properties)
		if want[key] = value; value == nil {
			delete(want, key)
		}
		if !sameValue(Parse(got).FrontMatter().Properties, want) {
			t.Fatalf("%q does not hold %v", got, want)
		}
		if key == "Key" && (!strings.HasPrefix(got, head) || !strings.HasSuffix(got, tail+fence+"\nBody\n")) {
			t.Fatalf("the neighbours changed: %q", got)
		}
	})
}

func TestComposedDocumentsKeepTitleAndText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		title := strs.Filter(func(s string) bool { return !isBlank(s) }).Draw(t, "title")
		body, tags := "x\n"+bodies.Draw(t, "body")+"\n", rapid.SliceOfN(strs, 0, 3).Draw(t, "tags")
		got, _, err := Compose(title, body, "", tags)
		d := Parse(got)
		same(t, "document", []any{d.Metadata().Title, d.Text[d.BodyStart():], err}, []any{title, body, nil})
		same(t, "missing tags", newTagSet(d.Metadata().Tags).filter(cleanTags(tags), false), nil)
	})
}
