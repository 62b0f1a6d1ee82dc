package excerpt

import (
	"unicode"
	"unicode/utf8"
)

// How many bytes of a prefix the sieve compares.
const sieveDepth = 4

// sieve passes over the ASCII text that holds none of some prefixes, several times faster than that
// text could be split into tokens. The zero value has no prefixes.
type sieve struct {
	// allowed has, for each place in a prefix and each byte, a bit for every prefix that fits.
	// Prefixes may share a bit, which only lets more through.
	allowed  [sieveDepth][256]uint64
	prefixes int
}

func (s *sieve) add(prefix string) {
	bit := uint64(1) << (s.prefixes % 64)
	s.prefixes++
	for place := range sieveDepth {
		for c := range 256 {
			if place >= len(prefix) || unicode.ToLower(rune(c)) == rune(prefix[place]) {
				s.allowed[place][c] |= bit
			}
		}
	}
}

// skip returns where to look for the next token that holds a prefix or is not ASCII.
func (s *sieve) skip(text string, from int) int {
	at := from
	for ; at+sieveDepth <= len(text); at++ {
		w := text[at : at+sieveDepth]
		if w[0] >= utf8.RuneSelf || s.allowed[0][w[0]]&s.allowed[1][w[1]]&s.allowed[2][w[2]]&s.allowed[3][w[3]] != 0 {
			break
		}
	}
	for at > from && (unicode.IsLetter(rune(text[at-1])) || unicode.IsDigit(rune(text[at-1]))) {
		at--
	}
	return at
}
