package dot

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Equal values are the worst case for overflow, and one large among small ones for precision.
func TestProductsMatchFloatsOnEveryProcessor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dimensions := rapid.SampledFrom([]int{1, 31, 32, 33, 384, 3072}).Draw(t, "dimensions")
		draw := func(name string) []float32 {
			pattern := rapid.SliceOfN(rapid.SampledFrom([]float32{1, -1, 0.5, -0.03, 0.001}), 1, 5).Draw(t, name)
			return slices.Repeat(pattern, dimensions)[:dimensions]
		}
		vector, asked := draw("vector"), draw("query")
		code, residual, scale := Quantize(vector)
		query, rows := NewQuery(asked), slices.Concat(code, residual)
		got, portable := make([]int32, 2), make([]int32, 2)
		query.Products(rows, got)
		if portableProducts(query.values, rows, portable); !slices.Equal(got, portable) {
			t.Fatalf("got %v, and %v without vector instructions", got, portable)
		}
		var want, vectorSquares, querySquares float64
		for i := range vector {
			want += float64(vector[i]) * float64(asked[i])
			vectorSquares, querySquares = vectorSquares+float64(vector[i]*vector[i]), querySquares+float64(asked[i]*asked[i])
		}
		approximate := (float64(got[0]) + float64(got[1])/ResidualScale) * float64(scale) * float64(query.Scale)
		if math.Abs(approximate-want) > 2e-4*math.Sqrt(vectorSquares*querySquares) {
			t.Fatalf("got %g, want %g", approximate, want)
		}
	})
}

func TestEveryRowOfALongMatrixIsReached(t *testing.T) {
	const count = 5000
	rows, got := make([]byte, count*alignment), make([]int32, count)
	for row := range count {
		rows[row*alignment] = byte(row % 100)
	}
	NewQuery([]float32{1}).Products(rows, got)
	for row, product := range got {
		if want := int32(row%100) * math.MaxInt16; product != want {
			t.Fatalf("row %d: got %d, want %d", row, product, want)
		}
	}
}
