// Package rank answers a query from any text index: it decides which terms to look for and how much each
// counts, corrects typos, blends in the ranking by meaning, and puts exact titles first.
package rank

import (
	"context"
	"slices"

	"github.com/mdbot/mdbot/services/search/internal/bm25"
	"github.com/mdbot/mdbot/services/search/internal/index"
	"github.com/mdbot/mdbot/services/search/internal/query"
)

// fieldWeights says how many words of the body one word of each field is worth. Headings are counted
// in the body too, and so is the title where it is one.
var fieldWeights = [index.FieldCount]float64{
	index.Title:      2,
	index.Labels:     2,
	index.Headings:   0.75,
	index.Body:       1,
	index.Metadata:   1,
	index.TitleParts: 1.5,
	index.Parts:      0.5,
}

// Scores are relative to the best hit. The lowest still shows when it is rounded to two places.
const (
	lowestScore     = 0.01
	scoreBelowNamed = 0.9
)

// Result is the start of a ranking.
type Result struct {
	// Hits are best first, with scores between 0 and 1.
	Hits []index.Hit
	// Named is how many of the first hits have the query as their title, alias or file name.
	Named int
	// Total counts all documents that match.
	Total int
	// Terms are what was looked for and exists, each weighted by its rarity too.
	Terms    []index.Term
	Warnings []string
	// Nearest has the best chunk of each document that was found by meaning.
	Nearest map[index.ID]index.Neighbour
}

// Search returns the first limit documents within scope that answer the query. With a nil meaning it goes
// by words alone.
func Search(ctx context.Context, r index.Reader, input string, scope index.Filter, limit int, meaning *Meaning) (Result, error) {
	p, err := newPlan(ctx, r, query.Parse(input))
	if err != nil {
		return Result{}, err
	}
	filter := scope.And(p.filter...)
	named, unmatched, err := findNamed(ctx, r, input, p, scope)
	if err != nil {
		return Result{}, err
	}
	result, depth := Result{Named: len(named)}, limit
	if meaning != nil {
		depth = Depth
	}
	var ranked []index.Hit
	if meaning == nil || !meaning.Alone {
		if ranked, result.Total, err = p.rank(ctx, filter, depth, len(named) == 0); err != nil {
			return Result{}, err
		}
	}
	if meaning == nil {
		result.Hits, result.Total = merge(named, ranked, limit), result.Total+unmatched
	} else {
		if ranked, result.Nearest, err = meaning.blend(ctx, p, filter, ranked); err != nil {
			return Result{}, err
		}
		all := merge(named, ranked, len(named)+len(ranked))
		result.Hits, result.Total = all[:min(limit, len(all))], len(all)
	}
	if unmatched == 0 { // else the query is a title, and its operators were not meant as such
		result.Warnings = p.explain(result.Total)
	}
	result.Terms, err = weighByRarity(ctx, r, p.terms)
	return result, err
}

// rank returns the best documents by words, and how many match.
func (p *plan) rank(ctx context.Context, filter index.Filter, limit int, mayHaveTypos bool) (hits []index.Hit, total int, err error) {
	if mayHaveTypos {
		if err := p.correctTypos(ctx); err != nil {
			return nil, 0, err
		}
	}
	switch total, err = p.count(ctx, filter); {
	case err != nil || total == 0:
	case len(p.terms) > 0:
		hits, err = p.reader.Best(ctx, index.Ranking{Terms: p.terms, Fields: fieldWeights}, filter, limit)
	default:
		hits, err = p.reader.Newest(ctx, filter, limit)
	}
	return hits, total, err
}

// merge puts the named documents before the ranked ones, and scales the scores.
func merge(named, ranked []index.Hit, limit int) []index.Hit {
	hits := slices.Clone(named)
	top := 1.0
	if len(named) > 0 {
		top = scoreBelowNamed
	}
	for _, hit := range ranked {
		if containsDocument(named, hit.ID) {
			continue
		}
		if best := ranked[0].Score; best > 0 {
			hit.Score = max(lowestScore, top*hit.Score/best)
		} else {
			hit.Score = top
		}
		hits = append(hits, hit)
	}
	return hits[:min(limit, len(hits))]
}

func containsDocument(hits []index.Hit, id index.ID) bool {
	return slices.ContainsFunc(hits, func(hit index.Hit) bool { return hit.ID == id })
}

func weighByRarity(ctx context.Context, r index.Reader, terms []index.Term) ([]index.Term, error) {
	var weighed []index.Term
	for _, term := range terms {
		frequency, err := r.Frequency(ctx, term.Phrase)
		if err != nil {
			return nil, err
		}
		if frequency > 0 {
			weighed = append(weighed, index.Term{Phrase: term.Phrase, Weight: term.Weight * bm25.IDF(frequency, r.Size())})
		}
	}
	return weighed, nil
}
