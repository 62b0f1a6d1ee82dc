package fts5

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/mdbot/mdbot/services/search/internal/bm25"
	"github.com/mdbot/mdbot/services/search/internal/index"
)

// Best asks FTS5 about one term at a time. Its bm25 function cannot weigh the terms of a query, gives
// no weight at all to a term that half the documents hold, and scores every match however hopeless.
func (r *reader) Best(ctx context.Context, ranking index.Ranking, filter index.Filter, limit int) ([]index.Hit, error) {
	passing, err := r.passing(ctx, filter)
	if err != nil || (len(filter) > 0 && len(passing) == 0) {
		return nil, err
	}
	var terms []bm25.Term
	for _, term := range ranking.Terms {
		frequency, err := r.Frequency(ctx, term.Phrase)
		if err != nil {
			return nil, err
		}
		if frequency == 0 {
			continue
		}
		terms = append(terms, bm25.Term{
			Weight: term.Weight * bm25.IDF(frequency, r.size),
			Postings: func(among []index.ID, report func(index.ID, float64)) error {
				if among == nil {
					among = passing
				}
				return r.postings(ctx, term.Phrase, ranking.Fields, among, report)
			},
		})
	}
	scores, err := bm25.Top(terms, limit)
	if err != nil {
		return nil, err
	}
	hits, err := r.hits(ctx, "SELECT id, slug FROM documents WHERE id IN (SELECT value FROM json_each(?))",
		[]any{idList(slices.Collect(maps.Keys(scores)))})
	for i := range hits {
		hits[i].Score = scores[hits[i].ID]
	}
	slices.SortFunc(hits, func(a, b index.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Slug, b.Slug)) })
	return hits[:min(limit, len(hits))], err
}

// passing lists the documents that pass a filter. It returns nil for an empty filter.
func (r *reader) passing(ctx context.Context, filter index.Filter) (ids []index.ID, err error) {
	if len(filter) == 0 {
		return nil, nil
	}
	var id int64
	where, args := translate(filter)
	err = r.scanRows(ctx, "SELECT id FROM documents WHERE "+where, args, func() { ids = append(ids, index.ID(id)) }, &id)
	return ids, err
}

// postings reports the saturated frequency of a phrase in each document, or in those among the given.
func (r *reader) postings(
	ctx context.Context, phrase index.Phrase, weights [index.FieldCount]float64, among []index.ID, report func(index.ID, float64),
) error {
	query := "SELECT rowid, bm25(terms, ?, ?, ?, ?, ?, ?, ?) FROM terms(?)"
	var args []any
	for _, weight := range weights {
		args = append(args, weight)
	}
	args = append(args, quote(phrase))
	if among != nil {
		// Without the plus FTS5 would start over for each id, and count the phrase's documents each time.
		query += " WHERE +rowid IN (SELECT value FROM json_each(?))"
		args = append(args, idList(among))
	}
	var id int64
	var score float64
	ceiling := scoreCeiling(r.frequencies[phrase], r.size)
	return r.scanRows(ctx, query, args, func() { report(index.ID(id), score/ceiling) }, &id, &score)
}

// scoreCeiling is what FTS5's bm25 tends to as a phrase is repeated without end, by the formula in its
// manual. Dividing by it leaves the saturated frequency.
func scoreCeiling(frequency, size int) float64 {
	const k1 = 1.2
	idf := math.Log((float64(size-frequency) + 0.5) / (float64(frequency) + 0.5))
	if idf <= 0 {
		idf = 1e-6
	}
	return -idf * (k1 + 1)
}
