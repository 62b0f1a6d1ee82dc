package markdown

import (
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func TestTypingChangesOnlyWhatWasTypedOver(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "é", "🌱", "\n", "\r\n", "\rx"}), 0, 8)
	units := func(text string) int { return len(utf16.Encode([]rune(ToLF(text)))) }
	rapid.Check(t, func(t *rapid.T) {
		drawn := func(name string) string { return strings.Join(pieces.Draw(t, name), "") }
		before, old, between, after, typed := drawn("before"), drawn("old"), drawn("between"), drawn("after"), ToLF(drawn("typed"))
		d := Parse(before + old + between + after)
		second := units(before + old + between)
		edit, err := d.Typed([]Splice{{Range{units(before), units(before + old)}, typed}, {Range{second, second}, "!"}})
		if err != nil {
			t.Fatal(err)
		}
		text, err := d.Apply(edit)
		if err != nil || !strings.HasPrefix(text, before) || !strings.HasSuffix(text, between+"!"+after) || ToLF(text) != ToLF(before+typed+between+"!"+after) {
			t.Fatalf("%q became %q: %v", d.Text, text, err)
		}
	})
}

func TestTypingThatDoesNotFitIsRefused(t *testing.T) {
	for name, changes := range map[string][]Splice{
		"within a character": {{Range: Range{1, 1}}}, "past the end": {{Range: Range{3, 5}}}, "backwards": {{Range: Range{3, 2}}},
		"out of order": {{Range: Range{3, 3}}, {Range: Range{2, 2}}}, "before the start": {{Range: Range{-1, 0}}},
	} {
		if _, err := Parse("🌱\r\na").Typed(changes); err == nil {
			t.Errorf("a change %s was taken", name)
		}
	}
}
