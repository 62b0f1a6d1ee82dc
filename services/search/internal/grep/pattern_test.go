package grep

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestShortcutsDoNotChangeWhatMatches(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"a", "ab", "K", "é", " ", `\n`, `\s`, `\b`, `\A`, `\z`, "^", "$", ".", "(?s:.)", "[^a]", "|", "(?i)", "b*", "(ab)?", "(a|b )+", "a{2}",
	})
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(pieces, 1, 4).Draw(t, "pattern"), "")
		pattern, err := Compile(source)
		if err != nil {
			t.Fatal(err)
		}
		plain := regexp.MustCompile("(?m)" + source)
		for _, text := range rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("aaAbbk\u212AéÉ \n"))), 20, 20).Draw(t, "texts") {
			var want Match
			if all := plain.FindAllStringIndex(text, maxCount); all != nil {
				want = Match{all[0][0], all[0][1], len(all)}
			}
			if got := pattern.Find(context.Background(), text); got != want {
				t.Fatalf("%q in %q = %+v, want %+v", source, text, got, want)
			}
		}
	})
}

func TestFindsAMatchAtTheEndOfALongText(t *testing.T) {
	pattern, err := Compile(`[x-z]{900}|\d$`)
	if err != nil {
		t.Fatal(err)
	}
	text := strings.Repeat("a", maxUninterruptedSteps/900) + "7"
	if got := pattern.Find(t.Context(), text); got != (Match{len(text) - 1, len(text), 1}) {
		t.Errorf("Find = %+v", got)
	}
}
