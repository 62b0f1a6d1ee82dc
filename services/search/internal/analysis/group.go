package analysis

import "strings"

// Group is a run of a query's tokens that are written as one: a word, an identifier such as
// cfg/pool.toml, or a stretch of an unspaced script.
type Group struct {
	Words []QueryWord
	// Names are the terms of the whole names among the words, such as pool.toml.
	Names []string
}

// QueryWord is one token of a query.
type QueryWord struct {
	Text  string
	Kind  Kind
	Term  string
	Parts []string
	// Spelling is the word folded but not stemmed. It is empty if the word cannot be a typo.
	Spelling string
	// Stop is set for words that say little about a subject, such as "the".
	Stop bool
}

// Terms lists the terms of the group's words.
func (g Group) Terms() []string {
	terms := make([]string, len(g.Words))
	for i, word := range g.Words {
		terms[i] = word.Term
	}
	return terms
}

// Groups analyses the text of a query.
func Groups(text string) []Group {
	var groups []Group
	var previous Token
	var name nameFinder
	addName := func(whole string) {
		if whole != "" {
			last := &groups[len(groups)-1]
			last.Names = append(last.Names, whole)
		}
	}
	for token := range Tokens(text) {
		addName(name.next(text, token))
		if !continuesGroup(previous, token, text[previous.End:token.Start]) {
			groups = append(groups, Group{})
		}
		last := &groups[len(groups)-1]
		last.Words = append(last.Words, newQueryWord(text[token.Start:token.End], token.Kind))
		previous = token
	}
	addName(name.end(text))
	return groups
}

func continuesGroup(previous, token Token, gap string) bool {
	if previous.Kind.Unspaced() && token.Kind.Unspaced() {
		return gap == ""
	}
	return previous.Kind == Word && token.Kind == Word && len(gap) <= 3 && strings.Trim(gap, `-_./\:@－＿．`) == ""
}

func newQueryWord(text string, kind Kind) QueryWord {
	spelt := spelling(text)
	// In capitals it is likely an abbreviation: IT, US, WHO.
	isAbbreviation := len(text) > 1 && text == strings.ToUpper(text) && text != "OR" && text != "AND"
	word := QueryWord{Text: text, Kind: kind, Term: stem(spelt), Parts: Parts(text), Stop: IsStopWord(spelt) && !isAbbreviation}
	if kind == Word && isCorrectable(spelt) {
		word.Spelling = spelt
	}
	return word
}
