package flat

import (
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"github.com/mdbot/mdbot/services/search/internal/index"
	"github.com/mdbot/mdbot/services/search/internal/index/indextest"
)

func TestContract(t *testing.T) {
	indextest.RunVectorIndex(t, func(t *testing.T) func() index.VectorIndex {
		path := filepath.Join(t.TempDir(), "vectors.db")
		return func() index.VectorIndex {
			store := New(path)
			t.Cleanup(func() { _ = store.Close() })
			return store
		}
	})
}

// BenchmarkNearest sets the whole call, on one core, against a plain loop over the same vectors as floats.
func BenchmarkNearest(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	all, queries := indextest.RandomVectors(random, 100_000, 384), indextest.RandomVectors(random, 100, 384)
	store := New(filepath.Join(b.TempDir(), "vectors.db"))
	defer store.Close()
	if err := indextest.Fill(b, store, all); err != nil {
		b.Fatal(err)
	}
	recall := indextest.Recall(b, store, all, queries)
	var scan, plain time.Duration
	for i := 0; b.Loop(); i++ {
		query, start := queries[i%len(queries)], time.Now()
		indextest.TopTen(b, store, query)
		middle := time.Now()
		indextest.ExactTopTen(all, query)
		scan, plain = scan+middle.Sub(start), plain+time.Since(middle)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(scan.Seconds()*1000/float64(b.N), "scan-ms")
	b.ReportMetric(plain.Seconds()*1000/float64(b.N), "plain-ms")
	b.ReportMetric(float64(plain)/float64(scan), "times-faster")
	b.ReportMetric(recall, "recall@10")
}
