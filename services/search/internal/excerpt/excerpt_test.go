package excerpt

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/mdbot/mdbot/services/search/internal/index"
)

func TestSnippetsAreShortValidAndShowTheMatch(t *testing.T) {
	filler := rapid.Custom(func(t *rapid.T) string {
		pieces := rapid.SampledFrom([]string{"word ", "绿茶", "é", "\n", "\n\n", ". ", "🦉", strings.Repeat("x", 90), strings.Repeat(" ", 90)})
		return strings.Join(rapid.SliceOfN(pieces, 0, 80).Draw(t, "pieces"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		before := filler.Draw(t, "before")
		match := rapid.SampledFrom([]string{"Otters", "OTTER", "riverOtter", "Ötter"}).Draw(t, "match")
		content := index.Content{Text: before + " " + match + " " + filler.Draw(t, "after")}
		got := NewMatcher([]index.Term{{Phrase: "otter", Weight: 1}}).Best(content)
		if !utf8.ValidString(got.Snippet) || utf8.RuneCountInString(got.Snippet) > snippetLength+3 || strings.Contains(got.Snippet, "\n") {
			t.Fatalf("the snippet %q is not one short valid line", got.Snippet)
		}
		if !strings.Contains(got.Snippet, match) || got.Line != 1+strings.Count(before, "\n") {
			t.Fatalf("%+v misses the match", got)
		}
	})
}

func TestAPhraseIsQuotedWhereItsWordsMeet(t *testing.T) {
	content := index.Content{Text: "Red sky.\n\nWine list.\n\nA red\nwine stain.\n"}
	got := NewMatcher([]index.Term{{Phrase: "red wine", Weight: 1}}).Best(content)
	if want := (Excerpt{Line: 5, Offset: 24, Around: index.Span{End: 40}, Snippet: "A red wine stain."}); got != want {
		t.Errorf("Best = %+v, want %+v", got, want)
	}
}
