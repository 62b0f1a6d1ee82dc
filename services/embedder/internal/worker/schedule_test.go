package worker

import (
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestBatchesHoldLikeLengthsAndAnswersKeepTheirOrder(t *testing.T) {
	var texts [][]int32
	for _, length := range []int{5, 256, 5, 100, 6, 99, 256, 5} {
		texts = append(texts, make([]int32, length))
	}
	want := [][]int{{1}, {6}, {3, 5}, {4, 0, 2, 7}}
	if got := groupByLength(texts); !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
	lengths := newScheduler(func(batch [][]int32) (vectors [][]float32, _ error) {
		for _, ids := range batch {
			vectors = append(vectors, []float32{float32(len(ids))})
		}
		return vectors, nil
	})
	for _, priority := range []Priority{Background, Bulk} {
		vectors, err := lengths.embed(Request{texts, priority})
		if err != nil || !slices.EqualFunc(vectors, texts, func(v []float32, ids []int32) bool { return int(v[0]) == len(ids) }) {
			t.Errorf("got %v, %v", vectors, err)
		}
	}
}

func TestAQueryGoesAheadOfWaitingPassages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var passages, queries atomic.Int32
		finishPassage, finishQuery := make(chan struct{}), make(chan struct{})
		s := newScheduler(func(batch [][]int32) ([][]float32, error) {
			if len(batch[0]) == 1 {
				queries.Add(1)
				<-finishQuery
			} else {
				passages.Add(1)
				<-finishPassage
			}
			return make([][]float32, len(batch)), nil
		})
		cores := int32(cap(s.cores))
		expect := func(when string, wantPassages, wantQueries int32) {
			if synctest.Wait(); passages.Load() != wantPassages || queries.Load() != wantQueries {
				t.Errorf("%s: %d passages and %d queries have started", when, passages.Load(), queries.Load())
			}
		}
		go func() {
			_, _ = s.embed(Request{slices.Repeat([][]int32{make([]int32, batchTokens)}, int(2*cores)), Bulk})
		}()
		expect("at first", cores, 0)
		go func() { _, _ = s.embed(Request{[][]int32{{1}}, Query}) }()
		expect("with every core busy", cores, 1)
		close(finishPassage)
		expect("while the query runs", cores, 1)
		close(finishQuery)
		expect("after it", 2*cores, 1)
	})
}
