package digest

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/mdbot/mdbot/services/search/internal/excerpt"
	"github.com/mdbot/mdbot/services/search/internal/index"
)

func passage(slug, before, after string) Passage {
	return Passage{Slug: slug, Title: slug, Text: before + after, Place: excerpt.Excerpt{Offset: len(before), Around: index.Span{End: len(before + after)}}}
}

func TestANearTwinIsLeftOut(t *testing.T) {
	page := "Run the installer, accept the licence, choose a folder, and restart the shell to pick up the new path in version "
	_, quoted := Compose([]Passage{passage("v7", "", page+"7."), passage("v6", "", page+"6."), passage("other", "", "Or build it from source.")}, 1000)
	if len(quoted) != 2 || quoted[0].Slug != "v7" || quoted[1].Slug != "other" {
		t.Errorf("quoted %+v", quoted)
	}
}

func TestTheBudgetHoldsAndTheBestPlaceShows(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"word ", "longer-word ", "\n", "\n\n", "绿茶", "🦉", "\n```\ncode\nmore code\n```\n"}), 0, 300)
	rapid.Check(t, func(t *rapid.T) {
		var passages []Passage
		for i := range rapid.IntRange(1, 5).Draw(t, "passages") {
			before, after := strings.Join(pieces.Draw(t, "before"), ""), strings.Join(pieces.Draw(t, "after"), "")
			passages = append(passages, passage(fmt.Sprint("d", i), before, fmt.Sprint("HERE", i, " ", after)))
		}
		budget := rapid.IntRange(50, 2000).Draw(t, "budget")
		text, quoted := Compose(passages, budget)
		if tokens(text) > float64(budget) || len(text) > 4*budget || !utf8.ValidString(text) || isInFence(text) {
			t.Fatalf("%.0f tokens for a budget of %d, or broken text: %q", tokens(text), budget, text)
		}
		if !strings.Contains(text, "HERE0") || strings.Count(text, "Source: ") != len(quoted) {
			t.Fatalf("the best place or a source is missing: %q", text)
		}
	})
}
