// Package bm25 has the formulas that all text indexes score by.
package bm25

import "math"

// IDF weighs a term that frequency of size documents hold. The classic form falls to zero at half the
// documents, which in a small library is most terms, so it is given a floor that keeps falling too.
func IDF(frequency, size int) float64 {
	odds := (float64(size-frequency) + 0.5) / (float64(frequency) + 0.5)
	return max(math.Log(odds), math.Log1p(odds)/4)
}

// Saturation is what a weighted count of a term is worth, between 0 and 1, in a document that is so many
// times as long as the average.
func Saturation(count, relativeLength float64) float64 {
	const k1, b = 1.2, 0.75
	return count / (count + k1*(1-b+b*relativeLength))
}
