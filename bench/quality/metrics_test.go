package main

import (
	"math"
	"strings"
	"testing"
)

func TestMeasure(t *testing.T) {
	grades := map[string]float64{"a": 2, "b": 1}
	for ranking, want := range map[string]metrics{
		"a b":                   {1, 1, 1},
		"x a":                   {(2 / math.Log2(3)) / (2 + 1/math.Log2(3)), 0.5, 0.5},
		"":                      {},
		"1 2 3 4 5 6 7 8 9 0 a": {},
	} {
		got := measure(strings.Fields(ranking), grades)
		if math.Abs(got.ndcg-want.ndcg) > 1e-9 || got.reciprocalRank != want.reciprocalRank || got.recall != want.recall {
			t.Errorf("measure(%q) = %+v, want %+v", ranking, got, want)
		}
	}
}
