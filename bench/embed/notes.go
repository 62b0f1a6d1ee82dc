package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mdbot/mdbot/bench/internal/corpus"
)

// The bounds of a note's body, in words. The longest must still fit one chunk.
const fewestWords, mostWords = 15, 130

// plainWord leaves out markup, which mdbot may not embed as it is written.
var plainWord = regexp.MustCompile(`^[A-Za-z][a-z]*[.,]?$`)

type note struct{ title, body string }

// chunk is the text that mdbot embeds for the note.
func (n note) chunk() string { return n.title + "\n" + n.body }

// cutNotes takes a run of words from each of count pages of the docs library, the same ones every time.
func cutNotes(shared, work string, count int) ([]note, error) {
	docs, err := corpus.Unpack(shared, "docs", work)
	if err != nil {
		return nil, err
	}
	files, err := corpus.Files(docs)
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(1, 1))
	var notes []note
	for _, i := range random.Perm(len(files)) {
		page, err := os.ReadFile(filepath.Join(docs, files[i]))
		if err != nil {
			return nil, err
		}
		words := slices.DeleteFunc(strings.Fields(string(page)), func(word string) bool { return !plainWord.MatchString(word) })
		if len(words) < mostWords {
			continue
		}
		length := fewestWords + random.IntN(mostWords-fewestWords+1)
		first := random.IntN(len(words) - length + 1)
		// The library has near twins. A number in the title keeps any two chunks from being the same.
		notes = append(notes, note{fmt.Sprintf("Note %d", len(notes)), strings.Join(words[first:first+length], " ")})
		if len(notes) == count {
			return notes, nil
		}
	}
	return nil, fmt.Errorf("the docs library has only %d pages that are long enough", len(notes))
}

func writeNotes(notes []note, library string) error {
	if err := os.Mkdir(library, 0o700); err != nil {
		return err
	}
	for i, n := range notes {
		if err := os.WriteFile(filepath.Join(library, fmt.Sprintf("%d.md", i)), []byte("# "+n.title+"\n\n"+n.body+"\n"), 0o600); err != nil {
			return err
		}
	}
	return nil
}
