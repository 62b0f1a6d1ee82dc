package portable

import (
	"strings"

	"github.com/mdbot/mdbot/internal/fault"
	"github.com/mdbot/mdbot/internal/markdown"
	"github.com/mdbot/mdbot/internal/pattern"
)

func unclear(text string, offset int) error {
	line, _, _ := strings.Cut(text[strings.LastIndexByte(text[:offset], '\n')+1:], "\n")
	return fault.New(fault.InvalidArgument, "It is unclear what the %%%% in the line %.200q hides, and a comment must not leave the library", line).
		Then("Close the comment, or if it is none, put the %%%% in backticks")
}

// comments fails if one ends within code, such as at a diagram's own comment, since its rest would show.
func comments(text *markdown.Document) ([]markdown.Range, error) {
	all := text.Comments()
	if len(all) == 0 {
		return nil, nil
	}
	code := text.Code()
	for _, r := range all {
		if r.End < len(text.Text) && markdown.Covers(code, r.End-1) && !markdown.Covers(code, r.Start) {
			return nil, unclear(text.Text, r.End-1)
		}
	}
	return all, nil
}

var markOrBreak = pattern.Lazy(`%%|\n[ \t]*\n`)

// scrub removes the comments that are no syntax to the parser, as in HTML or in a link's text. It fails at a
// mark that has no partner in its paragraph.
func scrub(text string) (string, error) {
	if !strings.Contains(text, "%%") {
		return text, nil
	}
	code, open := markdown.Parse(text).Code(), -1
	var hidden []markdown.Range
	for _, at := range markOrBreak().FindAllStringIndex(text, -1) {
		switch isMark := text[at[0]] == '%'; {
		case !isMark && open >= 0:
			return "", unclear(text, open)
		case !isMark, markdown.Covers(code, at[0]):
		case open < 0:
			open = at[0]
		default:
			hidden, open = append(hidden, markdown.Range{Start: open, End: at[1]}), -1
		}
	}
	if open >= 0 {
		return "", unclear(text, open)
	}
	return rewrite(text, nil, hidden), nil
}
