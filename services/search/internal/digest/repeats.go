package digest

import (
	"hash/maphash"
	"slices"
	"strings"
)

const (
	// A passage repeats another if that has this share of its runs of three words.
	repeatShare = 0.8
	// Passages are compared by this much of the text around their places.
	comparedBytes = 4096
)

// withoutRepeats keeps the first of passages that say the same, as the versions of one page do.
func withoutRepeats(passages []Passage) (kept []Passage) {
	seed := maphash.MakeSeed()
	var seen []map[uint64]bool
	for _, p := range passages {
		around := p.Place.Around
		start := max(around.Start, min(p.Place.Offset, around.End)-comparedBytes/2)
		runs := runsOf(seed, p.Text[start:min(around.End, start+comparedBytes)])
		if !slices.ContainsFunc(seen, func(earlier map[uint64]bool) bool { return covers(earlier, runs) }) {
			kept, seen = append(kept, p), append(seen, runs)
		}
	}
	return kept
}

func runsOf(seed maphash.Seed, text string) map[uint64]bool {
	words := strings.Fields(strings.ToLower(text))
	runs := map[uint64]bool{}
	for i := range max(1, len(words)-2) {
		runs[maphash.String(seed, strings.Join(words[i:min(i+3, len(words))], " "))] = true
	}
	return runs
}

func covers(earlier, runs map[uint64]bool) bool {
	shared := 0
	for run := range runs {
		if earlier[run] {
			shared++
		}
	}
	return float64(shared) >= repeatShare*float64(len(runs))
}
