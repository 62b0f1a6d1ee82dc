package library

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mdbot/mdbot/internal/fault"
	"github.com/mdbot/mdbot/internal/markdown"
	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
	"github.com/mdbot/mdbot/services/library/internal/catalog"
	"github.com/mdbot/mdbot/services/library/internal/folder"
	"github.com/mdbot/mdbot/services/library/internal/history"
	"github.com/mdbot/mdbot/services/library/internal/ledger"
	"github.com/mdbot/mdbot/services/library/internal/review"
)

// textChange is what a review of any kind but a move is about.
type textChange struct {
	review *review.Review
	// Either is nil where there is no document.
	before, after *ledger.Text
	// split is nil for a deletion, which is one part.
	split *markdown.Split
}

func newTextChange(r *review.Review, before, after *ledger.Text) *textChange {
	change := &textChange{review: r, before: before, after: after}
	if after != nil {
		change.split = markdown.SplitChange(documentOrBlank(before), after.Markdown)
		change.split.OnlyAdds = r.OnlyAdds
	}
	return change
}

func documentOrBlank(text *ledger.Text) *markdown.Document {
	if text == nil {
		return markdown.Parse("")
	}
	return text.Markdown
}

func (s *Service) textChangeOf(r *review.Review) (*textChange, error) {
	before, beforeErr := s.reviewedText(r, r.Before, r.Texts.Before)
	after, afterErr := s.reviewedText(r, r.After, r.Texts.After)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	change := newTextChange(r, before, after)
	if r.PartCount != 0 && r.PartCount != len(change.sections()) {
		return nil, fault.New(fault.Unavailable, "The parts of review %s no longer fit its texts", r.ID).Then("Make the change by hand")
	}
	return change, nil
}

func (s *Service) reviewedText(r *review.Review, revision string, packed []byte) (_ *ledger.Text, err error) {
	file := folder.File{Path: r.Path}
	switch {
	case revision == "":
		return nil, nil
	case r.Proposed:
		file.Raw, err = history.Unpack(packed, int64(len(packed)))
	default:
		file.Raw, err = s.ledger.Archive.Get(revision)
	}
	if err != nil {
		return nil, err
	}
	if text, err := ledger.Decode(file); err == nil {
		return text, nil
	}
	return &ledger.Text{File: file, Revision: revision, Markdown: markdown.Parse("")}, nil // junk that a version was restored over
}

func (c *textChange) parts() []markdown.Part {
	if c.split == nil {
		return []markdown.Part{{Before: markdown.ToLF(textOrNothing(c.before))}}
	}
	return c.split.Parts
}

func (c *textChange) sections() (sections []string) {
	for _, part := range c.parts() {
		sections = append(sections, ledger.Label(part.Section))
	}
	return sections
}

// made says of each part whether the document has had it.
func (c *textChange) made() []bool {
	made := make([]bool, len(c.parts()))
	for _, p := range c.review.Parts {
		made[p.Number-c.review.FirstPart] = isMade(c.review, p)
	}
	return made
}

// flipping is made once the parts that wait have been accepted, if proposed, or else rejected.
func (c *textChange) flipping(parts []review.Part) []bool {
	made := c.made()
	for _, p := range parts {
		if p.Waits() {
			made[p.Number-c.review.FirstPart] = c.review.Proposed
		}
	}
	return made
}

// carried is what a decision makes of a document.
type carried struct {
	text string
	// whole, if set, is the version whose very bytes it gets.
	whole     *ledger.Text
	gone      bool
	standings []markdown.Standing
}

// carry takes the document, which is nil if there is none, to where just the wanted parts are made.
// settled has the texts that settle overlaps, by the index of their part.
func (c *textChange) carry(current *ledger.Text, wanted []bool, settled map[int]string) carried {
	if c.split == nil {
		return c.carryDeletion(current, wanted[0], settled)
	}
	made, none := c.made(), !slices.Contains(wanted, true)
	var next carried
	next.text, next.standings = c.split.Carry(documentOrBlank(current), made, wanted, settled)
	switch {
	case strings.TrimSpace(next.text) == "" && none && c.before == nil, next.text == "" && current == nil && (c.before != nil || !c.review.Proposed):
		next.gone = true
	case none && sameText(c.before, next.text) && (current == nil || current.Encoding == c.after.Encoding):
		next.whole = c.before
	case !slices.Contains(wanted, false) && sameText(c.after, next.text) && (current == nil || c.before != nil && current.Encoding == c.before.Encoding):
		next.whole = c.after
	}
	// A document that is not the one that the proposal was for takes none of it unasked.
	isForeign := c.before == nil && current != nil && !slices.Contains(made, true) && current.Revision != c.after.Revision
	for i := range next.standings {
		if _, isSettled := settled[i]; c.review.Proposed && wanted[i] != made[i] && !isSettled && (isForeign || c.before != nil && current == nil) {
			next.standings[i].Overlaps = true
		}
	}
	if c.isDeleted(current) && !next.gone { // a few sections are not the document
		for i := range next.standings {
			next.standings[i].Overlaps = wanted[i] != made[i]
		}
	}
	return next
}

// isDeleted reports whether the document whose sections are changed has been there, and is no more.
func (c *textChange) isDeleted(current *ledger.Text) bool {
	return c.split != nil && current == nil && (c.before != nil || slices.Contains(c.made(), true))
}

func sameText(version *ledger.Text, text string) bool {
	return version != nil && version.Markdown.Text == text
}

func (c *textChange) carryDeletion(current *ledger.Text, deletes bool, settled map[int]string) carried {
	standing := markdown.Standing{Current: markdown.ToLF(textOrNothing(current))}
	if text, isSettled := settled[0]; isSettled {
		if strings.Contains(textOrNothing(cmp.Or(current, c.before)), "\r\n") {
			text = strings.ReplaceAll(markdown.ToLF(text), "\n", "\r\n")
		}
		return carried{text: text, gone: text == "", standings: []markdown.Standing{standing}}
	}
	standing.Overlaps = deletes != c.made()[0] && current != nil && current.Revision != c.before.Revision
	return carried{whole: c.before, gone: deletes, standings: []markdown.Standing{standing}}
}

func (c *textChange) bytesOf(next carried, current *ledger.Text) ([]byte, error) {
	if next.whole != nil {
		return next.whole.Raw, nil
	}
	return cmp.Or(current, c.after, c.before).Encoding.Encode(next.text)
}

func (s *Service) showTexts(r *review.Review, row catalog.Document, current *ledger.Text, reply *mdbotv1.GetReviewResponse) error {
	change, err := s.textChangeOf(r)
	if err != nil {
		return err
	}
	parts, standings := change.parts(), change.carry(current, change.flipping(r.Parts), nil).standings
	if change.isDeleted(current) && slices.ContainsFunc(r.Parts, review.Part.Waits) {
		reply.Warnings = append(reply.Warnings, fault.From(deletedSince(row)).Error())
	}
	if home, isTaken := s.homeOf(r, row); isTaken {
		standings[0].Overlaps, reply.Warnings = true, append(reply.Warnings, homeIsTaken(home, row))
	}
	shown := reply.GetReview().GetParts()
	for i, p := range r.Parts {
		part, standing := parts[p.Number-r.FirstPart], standings[p.Number-r.FirstPart]
		shown[i].Before, shown[i].After, shown[i].Line = part.Before, part.After, int32(standing.Line)
		if standing.Overlaps {
			shown[i].Overlaps, shown[i].Current = true, standing.Current
		}
	}
	return nil
}
