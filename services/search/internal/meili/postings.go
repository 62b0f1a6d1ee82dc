package meili

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/meilisearch/meilisearch-go"

	"github.com/mdbot/mdbot/services/search/internal/index"
	"github.com/mdbot/mdbot/services/search/internal/pack"
)

const (
	queriesPerRequest = 256
	// This many pairs of a long phrase leave few documents to check.
	pairsPerPhrase = 8
)

// posting says how often a document holds a phrase in each field. Lists of them are sorted by id.
type posting struct {
	card   *card
	counts [facetField + 1]int32
}

func byID(a, b posting) int { return cmp.Compare(a.card.ID, b.card.ID) }

// recollection is a phrase's postings as of a generation. Later ones only add versions and retire others.
type recollection struct {
	generation int64
	postings   []posting
}

// recall returns what an earlier view found and still holds, or the zero value.
func (r *reader) recall(phrase index.Phrase) recollection {
	known, _ := cached[recollection](&r.index.client.cache, cacheKey{lineage: r.lineage, name: string(phrase)})
	if known.generation > r.generation {
		return recollection{}
	}
	current := make([]posting, 0, len(known.postings))
	for _, p := range known.postings {
		if p.card = r.byVersion[p.card.Version]; p.card != nil {
			current = append(current, p)
		}
	}
	return recollection{known.generation, current}
}

// learn completes a recollection with the postings of later versions.
func (r *reader) learn(phrase index.Phrase, known recollection, later []posting) {
	postings := slices.Concat(known.postings, later)
	slices.SortFunc(postings, byID)
	r.postings[phrase] = postings
	r.index.client.cache.put(cacheKey{lineage: r.lineage, name: string(phrase)}, recollection{r.generation, postings}, len(postings)*int(unsafe.Sizeof(posting{})))
}

func postingOf(postings []posting, c *card) (posting, bool) {
	at, found := slices.BinarySearchFunc(postings, c.ID, func(p posting, id index.ID) int { return cmp.Compare(p.card.ID, id) })
	if !found {
		return posting{}, false
	}
	return postings[at], true
}

// lookUp puts phrases into r.postings. If that takes a round trip, the expected ones come along.
func (r *reader) lookUp(ctx context.Context, phrases ...index.Phrase) error {
	if r.Size() == 0 || len(r.unknown(phrases)) == 0 {
		return nil
	}
	var short, long []index.Phrase
	for _, phrase := range r.unknown(slices.Concat(phrases, r.expectedPhrases)) {
		if pairs := pairsOf(phrase); len(pairs) > 1 {
			short, long = append(short, pairs...), append(long, phrase)
		} else {
			short = append(short, phrase)
		}
	}
	r.expectedPhrases = nil
	for some := range slices.Chunk(r.unknown(short), queriesPerRequest) {
		if err := r.search(ctx, some); err != nil {
			return err
		}
	}
	return r.countLong(ctx, long)
}

func (r *reader) unknown(phrases []index.Phrase) (unknown []index.Phrase) {
	for _, phrase := range phrases {
		if _, known := r.postings[phrase]; !known && phrase != "" {
			unknown = append(unknown, phrase)
		}
	}
	slices.Sort(unknown)
	return slices.Compact(unknown)
}

func pairsOf(phrase index.Phrase) (pairs []index.Phrase) {
	terms := strings.Fields(string(phrase))
	for i := 1; i < len(terms) && i <= pairsPerPhrase; i++ {
		pairs = append(pairs, index.Phrase(terms[i-1]+" "+terms[i]))
	}
	return pairs
}

// search looks up terms and pairs.
func (r *reader) search(ctx context.Context, phrases []index.Phrase) error {
	request := &meilisearch.MultiSearchRequest{}
	ask := func(terms, filter string) {
		request.Queries = append(request.Queries, &meilisearch.SearchRequest{
			// In quotes, a word is matched without typos and not as a prefix.
			IndexUID: r.index.uid, Query: `"` + wordsOf(terms) + `"`, Filter: filter,
			MatchingStrategy: meilisearch.All, Limit: everything,
		})
	}
	known := make([]recollection, len(phrases))
	for i, phrase := range phrases {
		filter := "kind = " + kindTerms
		if strings.Contains(string(phrase), " ") {
			filter = "kind = " + kindPairs
		}
		if known[i] = r.recall(phrase); known[i].generation > 0 {
			filter += fmt.Sprint(" AND generation > ", known[i].generation)
		}
		ask(string(phrase), filter)
	}
	// The queries run in order. If the last still finds the anchor, none ran on an emptied index.
	ask(r.Epoch, "kind = "+kindAnchor)
	var reply *meilisearch.MultiSearchResponse
	client := r.index.client
	err := client.queries.take(ctx, func() error {
		return client.read(ctx, "search", func(ctx context.Context) (err error) {
			reply, err = client.api.MultiSearch(ctx, request)
			return err
		})
	})
	if err != nil {
		return asLost(err)
	}
	if len(reply.Results) != len(request.Queries) || len(reply.Results[len(phrases)].Hits) == 0 {
		return errLost
	}
	for i, phrase := range phrases {
		r.learn(phrase, known[i], r.postingsOf(reply.Results[i].Hits))
	}
	return nil
}

// postingsOf leaves out the versions that are not the catalogue's.
func (r *reader) postingsOf(hits meilisearch.Hits) (postings []posting) {
	places := make(map[*card]int, len(hits))
	for _, hit := range hits {
		version, field, count, ok := parseKey(strings.Trim(string(hit["key"]), `"`))
		c := r.byVersion[version]
		if !ok || c == nil {
			continue
		}
		if _, known := places[c]; !known {
			places[c], postings = len(postings), append(postings, posting{card: c})
		}
		postings[places[c]].counts[field] = int32(count)
	}
	return postings
}

// countLong counts phrases of three or more terms in the documents that have their pairs.
func (r *reader) countLong(ctx context.Context, phrases []index.Phrase) error {
	suspected := map[*card][]index.Phrase{}
	var cards []*card
	known := make([]recollection, len(phrases))
	for i, phrase := range phrases {
		known[i] = r.recall(phrase)
		for _, c := range r.withPairs(pairsOf(phrase)) {
			if c.Generation <= known[i].generation {
				continue
			}
			if suspected[c] == nil {
				cards = append(cards, c)
			}
			suspected[c] = append(suspected[c], phrase)
		}
	}
	found := map[index.Phrase][]posting{}
	for len(cards) > 0 {
		orders, err := r.fetchFirst(ctx, kindOrder, cards)
		if err != nil {
			return err
		}
		for _, c := range cards[:len(orders)] {
			fields, err := pack.ReadTerms(orders[c.Version].Packed)
			if err != nil {
				return errLost
			}
			for _, phrase := range suspected[c] {
				p := posting{card: c}
				for field, terms := range fields {
					p.counts[field] = occurrences(terms, string(phrase))
				}
				if p != (posting{card: c}) {
					found[phrase] = append(found[phrase], p)
				}
			}
		}
		cards = cards[len(orders):]
	}
	for i, phrase := range phrases {
		r.learn(phrase, known[i], found[phrase])
	}
	return nil
}

func (r *reader) withPairs(pairs []index.Phrase) (cards []*card) {
	for _, p := range r.postings[pairs[0]] {
		if !slices.ContainsFunc(pairs[1:], func(pair index.Phrase) bool {
			_, found := postingOf(r.postings[pair], p.card)
			return !found
		}) {
			cards = append(cards, p.card)
		}
	}
	return cards
}

// occurrences counts those that overlap too.
func occurrences(terms, phrase string) (count int32) {
	for start := 0; ; start++ {
		skipped := strings.Index(terms[start:], phrase)
		if skipped < 0 {
			return count
		}
		start += skipped
		if end := start + len(phrase); (start == 0 || terms[start-1] == ' ') && (end == len(terms) || terms[end] == ' ') {
			count++
		}
	}
}
