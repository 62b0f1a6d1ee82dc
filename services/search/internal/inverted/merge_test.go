package inverted

import (
	"slices"
	"testing"

	"github.com/mdbot/mdbot/services/search/internal/index"
)

func TestEditsBesideASegmentOfAnySizeRewriteLittle(t *testing.T) {
	const edits, editBytes = 5000, 4 << 10
	sized := func(bytes int) segment { return segment{header: &header{bytes: bytes, ids: []index.ID{1}}} }
	for large := 1 << 20; large <= maxSegmentBytes; large += 1 << 20 {
		segments, rewritten, most := []segment{sized(large)}, 0, 0
		for range edits {
			segments = append(segments, sized(editBytes))
			for due := dueToMerge(segments); due != nil; due = dueToMerge(segments) {
				merged := sized(0)
				for _, g := range due {
					merged.bytes += g.bytes
					segments = slices.DeleteFunc(segments, func(other segment) bool { return other.header == g.header })
				}
				segments, rewritten = append(segments, merged), rewritten+merged.bytes
			}
			most = max(most, len(segments))
		}
		if times := rewritten / (edits * editBytes); times > 10 || most > 24 {
			t.Errorf("beside %d MiB, merging wrote the edits %d times over and left up to %d segments", large>>20, times, most)
		}
	}
}
