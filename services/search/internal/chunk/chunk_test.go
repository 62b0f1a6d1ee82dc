package chunk

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

var token = regexp.MustCompile(`[a-z0-9]+|\S`)

func byWords(texts []string) ([][]uint32, error) {
	starts := make([][]uint32, len(texts))
	for i, text := range texts {
		for _, match := range token.FindAllStringIndex(text, -1) {
			starts[i] = append(starts[i], uint32(match[0]))
		}
	}
	return starts, nil
}

func textsOf(t *testing.T, source Source, maxTokens int) (texts []string) {
	t.Helper()
	chunks, err := Split(source, maxTokens, byWords)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range chunks {
		texts = append(texts, c.Text)
	}
	return texts
}

func TestChunksFollowSectionsAndCarryTheirPath(t *testing.T) {
	for _, c := range []struct {
		source Source
		want   []string
	}{
		{Source{Title: "ops", Abstract: "how we ship", Text: "---\na: b\n---\nhello\n# ops\n## release\n### undo\nsee [this](a/b.md)\n\n|---|\n## todo\n"},
			[]string{"ops\nhello", "ops > release > undo\nsee [this] | |", "ops > todo", "ops\nhow we ship"}},
		{Source{Title: "empty"}, []string{"empty"}},
	} {
		if diff := cmp.Diff(c.want, textsOf(t, c.source, 100)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestALongSectionIsCutAtSentencesAndAnAppendKeepsItsStart(t *testing.T) {
	text := "one two three four five. six seven eight. nine ten eleven twelve.\n"
	want := []string{"t\none two three four five. six seven eight.", "t\nnine ten eleven twelve."}
	if diff := cmp.Diff(want, textsOf(t, Source{Title: "t", Text: text}, 13)); diff != "" {
		t.Error(diff)
	}
	if longer := textsOf(t, Source{Title: "t", Text: text + "\nmore.\n"}, 13); longer[0] != want[0] {
		t.Errorf("the first chunk became %q", longer[0])
	}
}

func TestEveryWordIsInAChunkThatFits(t *testing.T) {
	gaps := []string{" ", " ", " ", " ", ". ", "\n", "\n\n", "\n# ", "\n### ", "\n- ", "\n> ## ", "\n```\n", "茶。", "\n===\n", "|"}
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		between := rapid.SliceOfN(rapid.SampledFrom(gaps), 0, 150).Draw(t, "gaps")
		for i, gap := range between {
			fmt.Fprintf(&text, "w%dx%s", i, gap)
		}
		maxTokens := rapid.IntRange(8, 40).Draw(t, "window")
		chunks, err := Split(Source{Title: "title", Text: text.String()}, maxTokens, byWords)
		if err != nil || len(chunks) == 0 {
			t.Fatal(chunks, err)
		}
		var all strings.Builder
		for _, c := range chunks {
			if count := len(token.FindAllString(c.Text, -1)); count > maxTokens || !utf8.ValidString(c.Text+text.String()[c.Start:c.End]) {
				t.Fatalf("%q has %d tokens, or is cut inside a character", c.Text, count)
			}
			all.WriteString(c.Text + "\n")
		}
		for i := range between {
			if word := fmt.Sprintf("w%dx", i); !strings.Contains(all.String(), word) {
				t.Fatalf("%s of %q is in no chunk:\n%s", word, &text, &all)
			}
		}
	})
}
