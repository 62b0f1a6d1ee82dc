package markdown

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/mdbot/mdbot/internal/fault"
)

var hostileBytes = flag.Int("hostile-bytes", 64<<10, "size of the texts in TestHostileTexts; try 16000000")

func numbered(format string, count int) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

// These shapes make naive parsers quadratic or overflow their stacks.
func TestHostileTexts(t *testing.T) {
	fill := func(unit string) string { return strings.Repeat(unit, *hostileBytes/len(unit)) }
	texts := map[string]string{
		"blank lines in a deep list": strings.Repeat("- ", 100) + "a\n" + fill("\n"),
		"markup in a heading":        "# " + fill("*a _b ["),
		"distinct tags":              numbered("#t%07d ", *hostileBytes/10),
		"distinct headings":          numbered("## h%07d\n", *hostileBytes/12),
	}
	for _, unit := range []string{
		"a", "> ", "- ", "1. > ", "[", "[[a", "[a](", "[a](<", "[a](b \"", "![a", "[[a]] ", "`a``", "<a ", "<a b='", "a<!--", "$a ", "$$\n\n", "%% ", "&a",
		"# A\n", "> # A\n", "a\n\n", "- [ ] a\n", "[a]: b\n", "a\n", "e\u0301\r\n", "\u0301",
	} {
		texts[fmt.Sprintf("%q", unit)] = fill(unit)
	}
	for name, source := range texts {
		t.Run(name, func(t *testing.T) {
			d := Parse(source + "\n\n# End\n\n[last](one)\n")
			d.Metadata()
			d.Tasks()
			links, headings := d.Links(), d.Headings()
			same(t, "last link and heading", []string{links[len(links)-1].Target, headings[len(headings)-1].Title}, []string{"one", "End"})
			_, err := d.FindReplace("", []Replacement{{Find: "[lost](one)"}})
			refused(t, err, fault.NotFound, "[last](one)")
			got, _ := edited(t, d.Text, appending("End", "x"))
			same(t, "added lines", Diff(d.Text, got).Additions, 2)
		})
	}
}

func TestHostileFrontMatterIsRefused(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	count := min(*hostileBytes, MaxFrontMatterBytes) / 12
	for name, block := range map[string]string{
		"alias bomb":      "---\n" + bomb + "---\n",
		"deep flow":       "---\na: " + strings.Repeat("[", count) + strings.Repeat("]", count) + "\n---\n",
		"deep block":      "---\na:\n" + strings.Repeat("- ", count) + "x\n---\n",
		"deep tags":       "---\na: " + strings.Repeat("!t ", count) + "x\n---\n",
		"many keys":       "---\n" + numbered("k%d: 1\n", count) + "---\n",
		"empty items":     "---\na:\n" + strings.Repeat("-\n", count) + "---\n",
		"blank lines":     "---\na: |\n  b" + strings.Repeat("\n", count) + "---\n",
		"merge keys":      "---\na: " + strings.Repeat("<<", 4*count) + "\n---\n",
		"long key":        "---\nk" + strings.Repeat("e", 5*count) + "y: [" + strings.Repeat("a,", count) + "]\n---\n",
		"deep TOML":       "+++\na = " + strings.Repeat("[", count) + strings.Repeat("]", count) + "\n+++\n",
		"dotted TOML key": "+++\n" + strings.Repeat("a.", count) + "a = 1\n+++\n",
		"many TOML keys":  "+++\n" + numbered("k%d = 1\n", count) + "+++\n",
	} {
		t.Run(name, func(t *testing.T) { refused(t, Parse(block).FrontMatter().Err, fault.InvalidArgument) })
	}
}

// page is shaped like a page of reference documentation.
var page = "---\ntitle: Page\nupdated: 2031-07-04\ntags: [a, b]\n---\n# Page\n\n" + numbered(
	"## Part %d\n\nSome prose with `code`, *stress* and [a link](other.md#part),\nwhich goes on for a second line.\n\n"+
		"- an item\n- [ ] a task\n\n```sh\n# a comment\nrun --it\n```\n\n", 60)

func benchmarkPage[T any](b *testing.B, read func(*Document) T) {
	b.SetBytes(int64(len(page)))
	b.ReportAllocs()
	for b.Loop() {
		read(Parse(page))
	}
}

func BenchmarkMetadata(b *testing.B) { benchmarkPage(b, (*Document).Metadata) }
func BenchmarkHeadings(b *testing.B) { benchmarkPage(b, (*Document).Headings) }
func BenchmarkLinks(b *testing.B)    { benchmarkPage(b, (*Document).Links) }

func BenchmarkAppend(b *testing.B) {
	benchmarkPage(b, func(d *Document) error {
		_, err := d.Append("Part 30", "More.")
		return err
	})
}

func BenchmarkMerge(b *testing.B) {
	ours, theirs := strings.ReplaceAll(page, "an item", "ours"), strings.ReplaceAll(page, "a task", "theirs")
	benchmarkPage(b, func(d *Document) string {
		merged, _ := Merge(d.Text, ours, theirs)
		return merged
	})
}
