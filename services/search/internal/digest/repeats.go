package digest

import (
	"hash/maphash"
	"slices"
	"strings"
)

const (
	// A passage repeats one under the same title if that has this share of its runs of three words.
	// Under another title, the one word that differs may be the answer, so it must have them all.
	repeatShare = 0.8
	// This many of the documents that repeat a passage are named with it.
	maxTwins = 3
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
		first := 0
		for ; first < len(kept); first++ {
			if share := sharedBy(seen[first], runs); share == 1 || share >= repeatShare && kept[first].Title == p.Title {
				break
			}
		}
		if first == len(kept) {
			kept, seen = append(kept, p), append(seen, runs)
		} else if twins := kept[first].twins; len(twins) < maxTwins && p.Slug != kept[first].Slug && !slices.Contains(twins, p.Slug) {
			kept[first].twins = append(kept[first].twins, p.Slug)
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

func sharedBy(earlier, runs map[uint64]bool) float64 {
	shared := 0
	for run := range runs {
		if earlier[run] {
			shared++
		}
	}
	return float64(shared) / float64(len(runs))
}
