package grep

import (
	"iter"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// clues are strings of which every match holds one. Looking for those is tens of times faster than
// running Go's regexp over a whole text. No clues means that nothing is known.
type clues []clue

type clue struct {
	text string
	// anyCase clues are in lower-case ASCII.
	anyCase bool
}

const maxClues = 16

func cluesOf(tree *syntax.Regexp) clues {
	switch tree.Op {
	case syntax.OpLiteral:
		return literalClues(tree)
	case syntax.OpCapture, syntax.OpPlus:
		return cluesOf(tree.Sub[0])
	case syntax.OpRepeat:
		if tree.Min > 0 {
			return cluesOf(tree.Sub[0])
		}
	case syntax.OpConcat:
		var best clues
		for _, part := range tree.Sub {
			if found := cluesOf(part); found.shortest() > best.shortest() {
				best = found
			}
		}
		return best
	case syntax.OpAlternate:
		var all clues
		for _, branch := range tree.Sub {
			found := cluesOf(branch)
			if all = append(all, found...); found == nil || len(all) > maxClues {
				return nil
			}
		}
		return all
	}
	return nil
}

func literalClues(literal *syntax.Regexp) clues {
	if literal.Flags&syntax.FoldCase == 0 {
		return clues{{text: string(literal.Rune)}}
	}
	// Outside ASCII, and for k and s, which have forms there, a change of case can move offsets.
	longest := ""
	for piece := range strings.FieldsFuncSeq(string(literal.Rune), func(r rune) bool {
		return r >= utf8.RuneSelf || strings.ContainsRune("KkSs", r)
	}) {
		if len(piece) > len(longest) {
			longest = piece
		}
	}
	if longest == "" {
		return nil
	}
	return clues{{text: strings.ToLower(longest), anyCase: true}}
}

func (c clues) shortest() int {
	if c == nil {
		return 0
	}
	return len(slices.MinFunc(c, func(a, b clue) int { return len(a.text) - len(b.text) }).text)
}

// stretches yields the ranges of text that may hold a match: the lines with a clue if a match stays
// within a line, and otherwise all or nothing.
func (c clues) stretches(text string, withinLine bool) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		if c == nil {
			yield(0, len(text))
			return
		}
		next := c.finder(text)
		for at := next(0); at < len(text); at = next(at) {
			if !withinLine {
				yield(0, len(text))
				return
			}
			start := strings.LastIndexByte(text[:at], '\n') + 1
			at += indexOrEnd(text[at:], "\n")
			if !yield(start, at) || at == len(text) {
				return
			}
			at++
		}
	}
}

// finder returns a function that gives the first clue at or after an offset, or the end of the text.
// The offsets must not go back.
func (c clues) finder(text string) func(from int) int {
	lowered := text
	if slices.ContainsFunc(c, func(one clue) bool { return one.anyCase }) {
		lowered = lowerASCII(text)
	}
	found := slices.Repeat([]int{-1}, len(c))
	return func(from int) int {
		for i, one := range c {
			haystack := text
			if one.anyCase {
				haystack = lowered
			}
			if found[i] < from {
				found[i] = from + indexOrEnd(haystack[from:], one.text)
			}
		}
		return slices.Min(found)
	}
}

func indexOrEnd(text, needle string) int {
	if at := strings.Index(text, needle); at >= 0 {
		return at
	}
	return len(text)
}

func lowerASCII(text string) string {
	lowered := []byte(text)
	for i, c := range lowered {
		if c-'A' < 26 {
			lowered[i] = c | 0x20
		}
	}
	return string(lowered)
}

func staysWithinLine(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpAnyChar, syntax.OpBeginText, syntax.OpEndText:
		return false
	case syntax.OpLiteral:
		return !slices.Contains(tree.Rune, '\n')
	case syntax.OpCharClass:
		for span := range slices.Chunk(tree.Rune, 2) {
			if span[0] <= '\n' && '\n' <= span[1] {
				return false
			}
		}
	}
	return !slices.ContainsFunc(tree.Sub, func(part *syntax.Regexp) bool { return !staysWithinLine(part) })
}
