package main

import (
	"maps"
	"math"
	"slices"
)

const depth = 10

type metrics struct{ ndcg, reciprocalRank, recall float64 }

// measure judges the top of a ranking. Gains are linear in the grade, as in trec_eval.
func measure(ranking []string, grades map[string]float64) metrics {
	var m metrics
	var gains []float64
	for i, id := range ranking[:min(depth, len(ranking))] {
		gains = append(gains, grades[id])
		if grades[id] > 0 {
			m.reciprocalRank = max(m.reciprocalRank, 1/float64(i+1))
			m.recall += 1 / float64(len(grades))
		}
	}
	ideal := slices.Sorted(maps.Values(grades))
	slices.Reverse(ideal)
	m.ndcg = discounted(gains) / discounted(ideal[:min(depth, len(ideal))])
	return m
}

func discounted(gains []float64) float64 {
	sum := 0.0
	for i, gain := range gains {
		sum += gain / math.Log2(float64(i+2))
	}
	return sum
}

func average(all []metrics) metrics {
	var mean metrics
	count := float64(len(all))
	for _, m := range all {
		mean.ndcg += m.ndcg / count
		mean.reciprocalRank += m.reciprocalRank / count
		mean.recall += m.recall / count
	}
	return mean
}
