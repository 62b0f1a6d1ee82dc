package analysis

import "strings"

// The cache is dropped at this size, which bounds its memory whatever the text.
const maxCachedWords = 40_000

// A part counts this often in one text at most. More would barely move a score, and would lengthen
// every text that keeps naming a product such as GitHub.
const maxPartRepeats = 4

// Analyzer prepares many texts for an index, remembering the words it has met. It is not safe for
// concurrent use. The zero value is ready.
type Analyzer struct {
	cache     map[string]*cachedWord
	spellings []string
	harvest   int // counts the calls of TakeSpellings
	text      int // counts the calls of Analyze

	terms, names, parts []byte
}

type cachedWord struct {
	term     string
	parts    string
	spelling string // empty unless correctable
	// The next harvest that lacks the spelling, the last text with the word, and its count there.
	dueIn, text, repeats int
}

// Analyzed is a text as an index takes it. Both fields hold terms separated by spaces.
type Analyzed struct {
	// Terms has one term for each token, in order, and then the whole names such as max_idle_conns.
	Terms string
	// Parts has the terms inside words such as camelCase.
	Parts string
}

// Analyze turns text into terms.
func (a *Analyzer) Analyze(text string) Analyzed {
	a.text++
	a.terms, a.names, a.parts = a.terms[:0], a.names[:0], a.parts[:0]
	var name nameFinder
	for token := range Tokens(text) {
		a.addWord(a.lookUp(text[token.Start:token.End]))
		if whole := name.next(text, token); whole != "" {
			a.names = appendTerm(a.names, whole)
		}
	}
	if whole := name.end(text); whole != "" {
		a.names = appendTerm(a.names, whole)
	}
	a.terms = append(a.terms, a.names...)
	return Analyzed{Terms: string(trimEnd(a.terms)), Parts: string(trimEnd(a.parts))}
}

// TakeSpellings returns the words met since the last call, folded but not stemmed. Typos are
// corrected against these, because a misspelt ending does not stem as the right one does.
func (a *Analyzer) TakeSpellings() []string {
	spellings := a.spellings
	a.spellings = nil
	a.harvest++
	return spellings
}

func (a *Analyzer) addWord(word *cachedWord) {
	a.terms = appendTerm(a.terms, word.term)
	if word.dueIn <= a.harvest && word.spelling != "" {
		word.dueIn = a.harvest + 1
		a.spellings = append(a.spellings, word.spelling)
	}
	if word.parts == "" {
		return
	}
	if word.text != a.text {
		word.text, word.repeats = a.text, 0
	}
	if word.repeats++; word.repeats <= maxPartRepeats {
		a.parts = appendTerm(a.parts, word.parts)
	}
}

func (a *Analyzer) lookUp(token string) *cachedWord {
	if word, known := a.cache[token]; known {
		return word
	}
	if a.cache == nil || len(a.cache) >= maxCachedWords {
		a.cache = map[string]*cachedWord{}
	}
	token = strings.Clone(cut(token, 4*maxTermBytes)) // or the cache would keep the whole text alive
	spelt := spelling(token)
	word := &cachedWord{term: stem(spelt), parts: strings.Join(Parts(token), " ")}
	if isCorrectable(spelt) {
		word.spelling = spelt
	}
	a.cache[token] = word
	return word
}

func appendTerm(terms []byte, term string) []byte { return append(append(terms, term...), ' ') }

func trimEnd(terms []byte) []byte { return terms[:max(0, len(terms)-1)] }

// nameFinder finds the runs of words that dots and underscores bind into one name.
type nameFinder struct {
	start, stop, words int
}

// next takes the following token, and returns the term of the name that ended before it, if any.
func (f *nameFinder) next(text string, token Token) string {
	if f.words > 0 && token.Kind == Word && bindsName(text[f.stop:token.Start]) {
		f.stop = token.End
		f.words++
		return ""
	}
	whole := f.end(text)
	*f = nameFinder{start: token.Start, stop: token.End}
	if token.Kind == Word {
		f.words = 1
	}
	return whole
}

func (f *nameFinder) end(text string) string {
	if f.words < 2 {
		return ""
	}
	return spelling(text[f.start:f.stop])
}
