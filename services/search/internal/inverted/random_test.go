package inverted

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mdbot/mdbot/services/search/internal/bm25"
	"github.com/mdbot/mdbot/services/search/internal/index"
)

// Few words and long fields give lists that are stored apart, phrases that overlap, and many merges.
func randomWords(random *rand.Rand, most int) string {
	words := make([]string, random.IntN(most+1))
	for i := range words {
		words[i] = fmt.Sprint("w", random.IntN(1+random.IntN(40)))
	}
	return strings.Join(words, " ")
}

func scoresByScan(documents map[index.ID]index.Document, phrase []string, weights [index.FieldCount]float64) map[index.ID]float64 {
	counts, lengths, total := map[index.ID]float64{}, map[index.ID]float64{}, 0.0
	for id, d := range documents {
		for field, terms := range d.Terms {
			words := strings.Fields(terms)
			lengths[id], total = lengths[id]+float64(len(words)), total+float64(len(words))
			for at := range len(words) - len(phrase) + 1 {
				if slices.Equal(words[at:at+len(phrase)], phrase) {
					counts[id] += weights[field]
				}
			}
		}
	}
	for id, count := range counts {
		counts[id] = bm25.IDF(len(counts), len(documents)) * bm25.Saturation(count, lengths[id]*float64(len(documents))/total)
	}
	return counts
}

// Two handles on one file take turns, as processes do, so each has to notice the other's writes.
func TestAnyRunOfBatchesScoresAsAScanOfTheDocuments(t *testing.T) {
	random, path := rand.New(rand.NewPCG(9, 9)), filepath.Join(t.TempDir(), "search.db")
	handles := []*Index{New(path), New(path)}
	defer handles[0].Close()
	defer handles[1].Close()
	weights := [index.FieldCount]float64{2, 3, 0.75, 1, 5, 1.5, 0.5}
	documents, mostSegments, found := map[index.ID]index.Document{}, 0, 0
	var cursor index.Cursor
	for seq := range int64(150) {
		batch := index.Batch{From: cursor, To: index.Cursor{Log: "log", Seq: seq + 1}, Restart: seq == 100}
		if cursor = batch.To; batch.Restart {
			clear(documents)
		}
		for _, n := range random.Perm(60)[:1+random.IntN(1+random.IntN(12))] {
			d := index.Document{ID: index.ID(n*1000 + 1)}
			if delete(documents, d.ID); random.IntN(5) == 0 {
				batch.Remove = append(batch.Remove, d.ID)
				continue
			}
			d.Terms[random.IntN(int(index.FieldCount))], d.Terms[index.Body] = randomWords(random, 6), randomWords(random, 400)
			batch.Put, documents[d.ID] = append(batch.Put, d), d
		}
		if err := handles[random.IntN(2)].Apply(t.Context(), batch); err != nil {
			t.Fatal(err)
		}
		phrase := strings.Fields("w" + fmt.Sprint(random.IntN(20)) + " " + randomWords(random, 2))
		want := scoresByScan(documents, phrase, weights)
		err := handles[random.IntN(2)].View(t.Context(), func(r index.Reader) error {
			hits, err := r.Best(t.Context(), index.Ranking{Terms: []index.Term{{Phrase: index.Phrase(strings.Join(phrase, " ")), Weight: 1}}, Fields: weights}, nil, 100)
			if len(hits) != len(want) || r.Size() != len(documents) {
				t.Fatalf("batch %d: %v has %d hits in %d documents, want %d in %d", seq, phrase, len(hits), r.Size(), len(want), len(documents))
			}
			for _, hit := range hits {
				if math.Abs(hit.Score-want[hit.ID]) > 1e-9 {
					t.Fatalf("batch %d: %v scores %v in %d, want %v", seq, phrase, hit.Score, hit.ID, want[hit.ID])
				}
			}
			mostSegments, found = max(mostSegments, len(r.(*reader).segments)), found+len(hits)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if mostSegments < 3 || mostSegments > 20 || found < 1000 {
		t.Errorf("there were up to %d segments, and %d hits", mostSegments, found)
	}
}
