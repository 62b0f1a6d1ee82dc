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

func TestATwinIsOnlyNamedUnlessItsDifferenceMayMatter(t *testing.T) {
	titled := func(slug, title, port string) Passage {
		p := passage(slug, "", "Connect to the database with the usual client, as the usual user, through the usual tunnel, on port "+port)
		p.Title = title
		return p
	}
	text, quoted := Compose([]Passage{
		titled("v7/staging", "Staging", "1."), titled("v6/staging", "Staging", "2."), titled("copy", "Copy", "1."),
		titled("production", strings.Repeat("Production ", 100), "3."),
	}, 200)
	if len(quoted) != 2 || !strings.Contains(text, "much the same in `v6/staging`, `copy`") || !strings.Contains(text, "port 3.") {
		t.Errorf("got %s", text)
	}
}

func TestTheBudgetHoldsAndTheBestPlaceShows(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"word ", "longer-word ", "\n", "\n\n", "绿茶", "🦉", "\n```\ncode\nmore code\n```\n", "\n~~~~\n```\ncode\n~~~~\n"}), 0, 300)
	rapid.Check(t, func(t *rapid.T) {
		var passages []Passage
		for i := range rapid.IntRange(1, 5).Draw(t, "passages") {
			before, after := strings.Join(pieces.Draw(t, "before"), ""), strings.Join(pieces.Draw(t, "after"), "")
			passages = append(passages, passage(fmt.Sprint("d", i), before, fmt.Sprint("HERE", i, " ", after)))
		}
		budget := rapid.IntRange(50, 2000).Draw(t, "budget")
		text, quoted := Compose(passages, budget)
		if tokens(text) > float64(budget) || len(text) > 4*budget || !utf8.ValidString(text) || openFence(text) != "" {
			t.Fatalf("%.0f tokens for a budget of %d, or broken text: %q", tokens(text), budget, text)
		}
		if !strings.Contains(text, "HERE0") || strings.Count(text, "Source: ") != len(quoted) {
			t.Fatalf("the best place or a source is missing: %q", text)
		}
	})
}
