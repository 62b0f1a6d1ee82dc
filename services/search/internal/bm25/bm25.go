// Package bm25 adds up BM25 scores term by term, from what a store can tell of each term.
package bm25

import (
	"cmp"
	"math"
	"slices"

	"github.com/mdbot/mdbot/services/search/internal/index"
)

// IDF weighs a term that frequency of size documents hold. Unlike the classic form it stays positive
// for common terms, which in a small library is most of them.
func IDF(frequency, size int) float64 {
	return math.Log1p((float64(size-frequency) + 0.5) / (float64(frequency) + 0.5))
}

// Term is one term of a query.
type Term struct {
	// Weight is the most that the term can add to a score.
	Weight float64
	// Postings reports each document that holds the term, with its saturated frequency between 0 and 1.
	// If among is not nil, it may leave out the documents that are not in it.
	Postings func(among []index.ID, report func(id index.ID, saturation float64)) error
}

// Top returns the limit best documents, and those that tie with the last, in no order.
//
// It reads the weightiest terms first. Once the rest cannot lift an unseen document into the top, they
// are read only for the documents still in the running. Those are the common terms, which cost most.
func Top(terms []Term, limit int) (map[index.ID]float64, error) {
	terms = slices.Clone(terms)
	slices.SortStableFunc(terms, func(a, b Term) int { return cmp.Compare(b.Weight, a.Weight) })
	scores := map[index.ID]float64{}
	for i, term := range terms {
		var among []index.ID
		if needed := threshold(scores, limit) - totalWeight(terms[i:]); needed > 0 {
			among = keepFrom(scores, needed)
		}
		err := term.Postings(among, func(id index.ID, saturation float64) {
			if _, running := scores[id]; running || among == nil {
				scores[id] += term.Weight * saturation
			}
		})
		if err != nil {
			return nil, err
		}
	}
	keepFrom(scores, threshold(scores, limit))
	return scores, nil
}

// threshold is the score that a document needs to be in the top so far.
func threshold(scores map[index.ID]float64, limit int) float64 {
	if len(scores) < limit || limit <= 0 {
		return 0
	}
	all := make([]float64, 0, len(scores))
	for _, score := range scores {
		all = append(all, score)
	}
	slices.Sort(all)
	return all[len(all)-limit]
}

// keepFrom drops the documents below a score and lists the others.
func keepFrom(scores map[index.ID]float64, lowest float64) []index.ID {
	var kept []index.ID
	for id, score := range scores {
		if score < lowest {
			delete(scores, id)
		} else {
			kept = append(kept, id)
		}
	}
	return kept
}

func totalWeight(terms []Term) float64 {
	total := 0.0
	for _, term := range terms {
		total += term.Weight
	}
	return total
}
