package markdown

import (
	"strings"

	"github.com/mdbot/mdbot/internal/fault"
)

// Append adds text at the end of a section, after its subsections, or of the document if section
// is "". A list item joins a list and a row joins a table; other text is set off by a blank line.
func (d *Document) Append(section, text string) (Edit, error) {
	body, err := d.bodyOf(section)
	if err != nil {
		return Edit{}, err
	}
	return d.appendTo(withoutBlankLines(d.Text, body), parseFragment(text))
}

// Prepend adds text at the start of a section's body, or, if section is "", of the document's
// below its front matter and title. A list item joins a list; other text is set off by a blank line.
func (d *Document) Prepend(section, text string) (Edit, error) {
	body, err := d.bodyOf(section)
	if err != nil {
		return Edit{}, err
	}
	if section == "" {
		body.Start = d.belowTitle()
	}
	body = withoutBlankLines(d.Text, body)
	part := parseFragment(text)
	if body.Start == body.End || part.Text == "" {
		return d.appendTo(body, part)
	}
	text = part.Text
	if !continuesList(part.Text, part.structure().blocks, d.Text[body.Start:nextLine(d.Text, body.Start)]) {
		text += "\n"
	}
	return d.insert(body.Start, text)
}

func (d *Document) bodyOf(section string) (Range, error) {
	if section == "" {
		return Range{d.BodyStart(), len(d.Text)}, nil
	}
	if namesFrontMatter(section) {
		return Range{}, fault.New(fault.InvalidArgument, "Text cannot be appended or prepended to the front matter").
			Then("Set keys with properties, or replace the block with section_content")
	}
	h, err := d.editableHeading(section)
	return Range{h.BodyStart, h.End}, err
}

// belowTitle returns the offset after the H1 that heads the document, or else the body's start.
// An H1 further down heads it too, below badges for example, unless the front matter has the title.
func (d *Document) belowTitle() int {
	found := d.structure()
	title, ok := found.titleHeading()
	if !ok || title != found.headings[0] || (title.block > 0 && d.properties().text("title") != "") {
		return d.BodyStart()
	}
	return found.blocks[title.block].End
}

// appendTo adds part after body, a range without blank lines at its ends.
func (d *Document) appendTo(body Range, part *Document) (Edit, error) {
	if part.Text == "" {
		return Edit{}, nil
	}
	blocks := d.structure().blocks
	above := blocks[blocksBefore(blocks, body.Start):blocksBefore(blocks, body.End)]
	text := part.Text
	if !continuesList(d.Text, above, text[:nextLine(text, 0)]) && !continuesTable(d.Text, above, text) {
		text = d.setOff(text, body.End)
	} else if fuses(text, d.headingAt(body.End)) {
		text += "\n"
	}
	return d.insert(body.End, text)
}

func (d *Document) insert(offset int, text string) (Edit, error) {
	result := d.with(Range{offset, offset}, text)
	brought := findFences(text)
	var warnings []string
	switch {
	case brought.present && isBlank(d.Text[:offset]): // it becomes the document's front matter, as meant
	case findFences(result).present && !d.fences().present:
		warnings = []string{"A line of the text pairs up with another, so the top of the document now reads as front matter."}
	case !isBlank(text[brought.inner.Start:brought.inner.End]):
		warnings = []string{"The text starts with what looks like front matter, which is plain text there. Set keys with properties."}
	}
	return d.reviewedEditTo(result, warnings...)
}

// continuesList reports whether the blocks of source end in a list that line adds an item to.
func continuesList(source string, blocks []block, line string) bool {
	indent := indentOf(line)
	added := parseStructure(line[len(indent):], 0).blocks
	if len(added) == 0 || added[0].kind != itemBlock {
		return false
	}
	for i := len(blocks) - 1; i >= 0 && blocks[i].within == inList; i-- {
		if item := blocks[i]; item.opensTop {
			isSubitem := len(indent) > item.Start-item.line
			return isSubitem || isDigit(line[len(indent)]) == isDigit(source[item.Start])
		}
	}
	return false
}

// continuesTable reports whether the blocks of source end in a table that text adds rows to.
func continuesTable(source string, blocks []block, text string) bool {
	if len(blocks) == 0 {
		return false
	}
	last := blocks[len(blocks)-1]
	second := nextLine(text, 0)
	if last.kind != paragraphBlock || last.within != topLevel || isDelimiterRow(text[second:nextLine(text, second)]) {
		return false
	}
	row := strings.Trim(text[:second], whiteSpace)
	for _, line := range linesFrom(source[:last.End], last.Start) {
		if isDelimiterRow(line) {
			bordered := line[len(indentOf(line))] == '|'
			return row[0] == '|' || (!bordered && strings.Contains(row, "|"))
		}
	}
	return false
}

func isDelimiterRow(line string) bool {
	return strings.Trim(line, "|-:"+whiteSpace) == "" && strings.Contains(line, "|") && strings.Contains(line, "-")
}
