package library

import (
	"context"
	"slices"
	"strings"

	"github.com/mdbot/mdbot/internal/markdown"
	"github.com/mdbot/mdbot/services/library/internal/catalog"
	"github.com/mdbot/mdbot/services/library/internal/review"
)

// A quote is followed version by version through this many of the latest, and in one leap up to those.
const maxVersionsFollowed = 32

func setQuote(thread *review.Thread, text *markdown.Document, place markdown.Range) {
	thread.Quote, thread.Start, thread.Line = text.Text[place.Start:place.End], place.Start, text.LineAt(place.Start)
}

func nearestTo(text *markdown.Document, places []markdown.Range, line int) markdown.Range {
	distance := func(r markdown.Range) int { return max(text.LineAt(r.Start)-line, line-text.LineAt(r.Start)) }
	return slices.MinFunc(places, func(a, b markdown.Range) int { return distance(a) - distance(b) })
}

// followQuotes brings the threads' quotes up to their documents as they are now, and returns those documents.
// That is done when somebody looks, so it costs a write nothing, and takes in other programs' edits too.
func (s *Service) followQuotes(ctx context.Context, threads []*review.Thread) ([]catalog.Document, error) {
	subjects := make([]review.Subject, len(threads))
	for i, thread := range threads {
		subjects[i] = thread.Subject
	}
	rows, err := s.foundRowsOf(ctx, subjects...)
	if err != nil {
		return nil, err
	}
	byPath := map[string][]*review.Thread{}
	for i, thread := range threads {
		byPath[rows[i].Path] = append(byPath[rows[i].Path], thread)
	}
	var moved []*review.Thread
	for file, threads := range byPath {
		moved = append(moved, s.followIn(ctx, file, threads)...)
	}
	if len(moved) == 0 {
		return rows, nil
	}
	return rows, s.reviews.Reanchor(ctx, moved)
}

// followIn returns the threads whose anchors it changed.
func (s *Service) followIn(ctx context.Context, file string, threads []*review.Thread) (moved []*review.Thread) {
	if !s.folder.Has(file) {
		for _, thread := range threads {
			if thread.VersionID != 0 { // else the document is only proposed
				thread.Line = 0
			}
		}
		return nil
	}
	current, row, err := s.readCurrent(ctx, file)
	if err != nil || row.VersionID == 0 {
		return nil // a file that cannot be read or recorded has not lost its quotes
	}
	past := &trail{s: s, ctx: ctx, row: row, shifts: map[[2]string]*markdown.Shift{}}
	past.texts = map[string]*markdown.Document{row.Revision: markdown.Parse(markdown.ToLF(current.Markdown.Text))}
	for _, thread := range threads {
		if thread.VersionID != 0 && thread.Path == file && (thread.Quote == "" || thread.FollowedTo == row.Revision) {
			continue
		}
		if thread.VersionID == 0 {
			if thread.Subject, err = s.pinned(ctx, row); err != nil {
				continue
			}
		}
		if thread.Path, thread.FollowedTo = file, row.Revision; thread.Quote != "" {
			past.follow(thread)
		}
		moved = append(moved, thread)
	}
	return moved
}

// trail is a document's versions, as far as quotes have needed them.
type trail struct {
	s   *Service
	ctx context.Context
	row catalog.Document
	// latest is oldest first.
	latest []catalog.Version
	texts  map[string]*markdown.Document
	shifts map[[2]string]*markdown.Shift
}

// text has LF line ends. A version that is lost counts as blank.
func (t *trail) text(revision string) *markdown.Document {
	if t.texts[revision] == nil {
		text, _ := t.s.pastText(t.ctx, t.row, revision)
		t.texts[revision] = markdown.Parse(markdown.ToLF(textOrNothing(text)))
	}
	return t.texts[revision]
}

// follow leaves a thread whose quote is gone at the last version that had it, so that it returns if that text does.
func (t *trail) follow(thread *review.Thread) {
	now := catalog.Version{ID: t.row.VersionID, Revision: t.row.Revision}
	if text := t.text(thread.Revision).Text; !strings.HasPrefix(text[min(thread.Start, len(text)):], thread.Quote) || thread.Revision == now.Revision {
		t.search(thread, now)
		return
	}
	leap := *thread
	if t.step(&leap, now) && leap.Quote == thread.Quote {
		*thread = leap
		return
	}
	if t.latest == nil {
		t.latest, _, _ = t.s.catalog.Versions(t.ctx, t.row.ID, now.ID, catalog.Page{Limit: maxVersionsFollowed}) // without them, it is one leap
		slices.Reverse(t.latest)
	}
	for _, version := range t.latest {
		if version.ID > thread.VersionID && version.ID < now.ID && !version.Deleted {
			t.step(thread, version)
		}
	}
	if !t.step(thread, now) {
		thread.Line = 0
	}
}

func (t *trail) step(thread *review.Thread, to catalog.Version) bool {
	key := [2]string{thread.Revision, to.Revision}
	if t.shifts[key] == nil {
		t.shifts[key] = markdown.NewShift(t.text(key[0]).Text, t.text(key[1]).Text)
	}
	place, found := t.shifts[key].Follow(markdown.Range{Start: thread.Start, End: thread.Start + len(thread.Quote)})
	if found = found && place.End-place.Start <= 4*maxQuoteBytes; found {
		t.settle(thread, to, place)
	}
	return found
}

// search is for a quote that has no other text to be followed from.
func (t *trail) search(thread *review.Thread, in catalog.Version) {
	text := t.text(in.Revision)
	if places := markdown.FindQuote(text.Text, thread.Quote); strings.HasPrefix(text.Text[min(thread.Start, len(text.Text)):], thread.Quote) {
		t.settle(thread, in, markdown.Range{Start: thread.Start, End: thread.Start + len(thread.Quote)})
	} else if len(places) > 0 {
		t.settle(thread, in, nearestTo(text, places, thread.Line))
	} else {
		thread.Line = 0
	}
}

func (t *trail) settle(thread *review.Thread, in catalog.Version, place markdown.Range) {
	thread.Subject = review.Subject{DocumentID: t.row.ID, VersionID: in.ID, Revision: in.Revision, Path: t.row.Path}
	setQuote(thread, t.text(in.Revision), place)
}
