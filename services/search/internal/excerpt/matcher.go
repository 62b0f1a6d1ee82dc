package excerpt

import (
	"slices"
	"strings"

	"github.com/mdbot/mdbot/services/search/internal/analysis"
	"github.com/mdbot/mdbot/services/search/internal/index"
)

// A term is followed through this many places in one document. Later ones are passed over.
const maxMatchesPerTerm = 2000

// Matcher finds the terms of one query in documents. It is not safe for concurrent use.
type Matcher struct {
	terms []term
	// endingIn lists, for each word of the query, the terms whose last word it is.
	endingIn map[string][]int
	// prefixes holds how the query's words start, by first letter, to pass over other words quickly.
	prefixes [26][]string
	longest  int
	tokens   map[string]analyzedToken
}

type term struct {
	words  []string
	weight float64
}

type analyzedToken struct {
	// word is empty unless the query has it.
	word string
	// inParts lists the terms that are parts of the token.
	inParts []int
}

type match struct {
	start, end, term int
}

// NewMatcher prepares for terms that are weighted by how much each says.
func NewMatcher(terms []index.Term) *Matcher {
	m := &Matcher{endingIn: map[string][]int{}, tokens: map[string]analyzedToken{}}
	for i, t := range terms {
		words := strings.Fields(string(t.Phrase))
		m.terms = append(m.terms, term{words, t.Weight})
		m.longest = max(m.longest, len(words))
		for at, word := range words {
			ending, known := m.endingIn[word]
			if letter := word[0] - 'a'; letter < 26 && !known {
				m.prefixes[letter] = append(m.prefixes[letter], analysis.StemPrefix(word))
			}
			if at == len(words)-1 {
				ending = append(ending, i)
			}
			m.endingIn[word] = ending
		}
	}
	return m
}

// matches lists the places of the terms in text, by where they end.
func (m *Matcher) matches(text string) []match {
	var found []match
	counts := make([]int, len(m.terms))
	add := func(start, end, term int) {
		if counts[term]++; counts[term] <= maxMatchesPerTerm {
			found = append(found, match{start, end, term})
		}
	}
	// The latest tokens, for as long as each is a word of the query.
	var words []string
	var starts []int
	for token := range analysis.Tokens(text) {
		written := text[token.Start:token.End]
		var analyzed analyzedToken
		if m.mayMatch(written, token.Plain) {
			analyzed = m.analyze(written)
		}
		for _, term := range analyzed.inParts {
			add(token.Start, token.End, term)
		}
		if analyzed.word == "" {
			words, starts = words[:0], starts[:0]
			continue
		}
		if len(words) == m.longest {
			words, starts = slices.Delete(words, 0, 1), slices.Delete(starts, 0, 1)
		}
		words, starts = append(words, analyzed.word), append(starts, token.Start)
		for _, term := range m.endingIn[analyzed.word] {
			if first := len(words) - len(m.terms[term].words); first >= 0 && slices.Equal(words[first:], m.terms[term].words) {
				add(starts[first], token.End, term)
			}
		}
	}
	return found
}

// mayMatch rules out most tokens without analysing them. A match in a plain word is at its start, and
// in other words of ASCII letters it may be at a capital too.
func (m *Matcher) mayMatch(token string, isPlain bool) bool {
	if isPlain {
		return m.startsLikeWord(token)
	}
	for at := range len(token) {
		isLetter := (token[at]|0x20)-'a' < 26
		if !isLetter || ((at == 0 || token[at] < 'a') && m.startsLikeWord(token[at:])) {
			return true
		}
	}
	return false
}

func (m *Matcher) startsLikeWord(text string) bool {
	for _, prefix := range m.prefixes[(text[0]|0x20)-'a'] {
		if len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix) {
			return true
		}
	}
	return false
}

func (m *Matcher) analyze(token string) analyzedToken {
	if analyzed, known := m.tokens[token]; known {
		return analyzed
	}
	var analyzed analyzedToken
	if word := analysis.Term(token); m.isWord(word) {
		analyzed.word = word
	}
	for _, part := range analysis.Parts(token) {
		for _, term := range m.endingIn[part] {
			if len(m.terms[term].words) == 1 {
				analyzed.inParts = append(analyzed.inParts, term)
			}
		}
	}
	if len(m.tokens) < maxCachedTokens {
		m.tokens[token] = analyzed
	}
	return analyzed
}

const maxCachedTokens = 20_000

func (m *Matcher) isWord(word string) bool {
	_, known := m.endingIn[word]
	return known
}
