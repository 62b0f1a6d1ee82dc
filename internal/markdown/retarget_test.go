package markdown

import (
	"testing"

	"pgregory.net/rapid"
)

func TestAMarkdownLinkCanHoldAnyName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{
			"$1 [a](b.md#c) `x` $2", "[a](<b (1).md> 't')", "| ![a](%C3%A9.png) |", "[a]: b(1).md", "---\nup: '[a](b.md)'\nto: 1\n---\n", "---\nup: \"[a](b.md)\"\n---\n",
		}).Draw(t, "text")
		name := rapid.StringOfN(rapid.RuneFrom([]rune("ab é茶()<>[]#?%&;:|\\'\"`$20\u00a0")), 1, 12, -1).Draw(t, "name")
		d := Parse(text)
		after, err := d.Retarget([]Retargeting{{Target: name, Fragment: d.Links()[0].Fragment}})
		if err != nil || after.Links()[0].Target != name {
			t.Fatal(err)
		}
	})
}

func TestLandmarks(t *testing.T) {
	marks := Parse("# A: b\n\n## `Two` {#second}\n\n## Twin\n\ntext ^id-1\n\n# C\n\n## Twin\n\n<a name='Old'></a>\n<A NAME=loud></A>\n<p id = \"wide\">\n\n```\ncode ^no\n```\n").Landmarks()
	for fragment, want := range map[string][]int{
		"a-b": {0}, "A b": {0}, "twin": {2}, "twin-1": {4}, "C#Twin": {3, 4}, "^ID-1": {}, "second": {}, "old": {}, "loud": {}, "wide": {}, "^no": nil, "Twin#A b": nil, "ab": nil,
	} {
		got, ok := marks.Find(fragment)
		same(t, fragment+" is found", ok, want != nil)
		same(t, fragment, append([]int{}, got...), append([]int{}, want...))
	}
}
