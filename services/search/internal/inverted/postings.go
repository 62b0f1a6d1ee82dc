package inverted

import (
	"encoding/binary"
	"math/bits"

	"github.com/mdbot/mdbot/services/search/internal/index"
)

// postings says which of a segment's documents hold a term, and where. A document is named by its ordinal in
// the segment. All numbers are varints.
type postings struct {
	count int
	// holders has, for each document, the gap from the one before, doubled. The count in the body follows; or, if
	// one was added to the gap, a mask of fields and the count in each.
	holders []byte
	// positions has, for each document, a size in bytes and then the gaps between its positions.
	positions []byte
}

// position is a term's place in a field. The body's are the lowest, which keeps most of them short.
type position uint32

const fieldShift = 29

func (p position) field() index.Field {
	return (index.Field(p>>fieldShift) + index.Body) % index.FieldCount
}

// fieldSet has a bit for each field.
type fieldSet uint8

const onlyBody fieldSet = 1 << index.Body

// postingsWriter takes documents in the order of their ordinals.
type postingsWriter struct {
	postings
	last    int
	scratch []byte
}

func (w *postingsWriter) reset() {
	w.postings, w.last = postings{holders: w.holders[:0], positions: w.positions[:0]}, 0
}

func (w *postingsWriter) addOrdinal(ordinal int, fields fieldSet) {
	gap := uint64(ordinal-w.last) << 1
	if fields == onlyBody {
		w.holders = binary.AppendUvarint(w.holders, gap)
	} else {
		w.holders = append(binary.AppendUvarint(w.holders, gap+1), byte(fields))
	}
	w.count, w.last = w.count+1, ordinal
}

// addHolder leaves the positions out.
func (w *postingsWriter) addHolder(ordinal int, positions []position) {
	var counts [index.FieldCount]uint64
	var fields fieldSet
	for _, p := range positions {
		counts[p.field()]++
		fields |= 1 << p.field()
	}
	w.addOrdinal(ordinal, fields)
	for _, count := range counts {
		if count > 0 {
			w.holders = binary.AppendUvarint(w.holders, count)
		}
	}
}

// add takes the positions in order.
func (w *postingsWriter) add(ordinal int, positions []position) {
	w.addHolder(ordinal, positions)
	w.scratch = w.scratch[:0]
	var last position
	for _, p := range positions {
		w.scratch, last = binary.AppendUvarint(w.scratch, uint64(p-last)), p
	}
	w.positions = appendBytes(w.positions, w.scratch)
}

// addCopy adds the document at which a cursor stands, under another ordinal.
func (w *postingsWriter) addCopy(ordinal int, from *cursor) {
	w.addOrdinal(ordinal, from.fields)
	w.holders = append(w.holders, from.counts...)
	w.positions = appendBytes(w.positions, from.gaps)
}

// cursor goes through postings. It needs no positions unless it is asked for them.
type cursor struct {
	holders, positions unread
	ordinal            int
	fields             fieldSet
	counts, gaps       unread
}

func (p postings) cursor() cursor { return cursor{holders: p.holders, positions: p.positions} }

func (c *cursor) next() bool {
	if len(c.holders) == 0 {
		return false
	}
	gap := c.holders.number()
	c.ordinal, c.fields = c.ordinal+gap>>1, onlyBody
	if gap&1 == 1 {
		c.fields, c.holders = fieldSet(c.holders[0]), c.holders[1:]
	}
	size := 0
	for left := bits.OnesCount8(uint8(c.fields)); left > 0; size++ {
		if c.holders[size] < 0x80 {
			left--
		}
	}
	c.counts, c.holders = c.holders[:size], c.holders[size:]
	if len(c.positions) > 0 {
		c.gaps = c.positions.bytes()
	}
	return true
}

// weightedCount is how often the document holds the term, with each field at its weight.
func (c *cursor) weightedCount(weights *[index.FieldCount]float64) (sum float64) {
	counts := c.counts
	for fields := uint8(c.fields); fields != 0; fields &= fields - 1 {
		sum += weights[bits.TrailingZeros8(fields)] * float64(counts.number())
	}
	return sum
}

// unread is the rest of a value whose checksum has been verified.
type unread []byte

func (u *unread) number() int {
	rest := *u
	if rest[0] < 0x80 {
		*u = rest[1:]
		return int(rest[0])
	}
	number, size := binary.Uvarint(rest)
	*u = rest[size:]
	return int(number)
}

func (u *unread) bytes() []byte {
	size := u.number()
	value := (*u)[:size]
	*u = (*u)[size:]
	return value
}

func appendNumber[N ~int | ~int64 | ~uint32](to []byte, number N) []byte {
	return binary.AppendUvarint(to, uint64(number))
}

func appendBytes[B string | []byte | unread](to []byte, value B) []byte {
	return append(appendNumber(to, len(value)), value...)
}
