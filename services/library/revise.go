package library

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mdbot/mdbot/internal/fault"
	"github.com/mdbot/mdbot/internal/markdown"
	"github.com/mdbot/mdbot/internal/notice"
	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
	"github.com/mdbot/mdbot/services/library/internal/catalog"
	"github.com/mdbot/mdbot/services/library/internal/folder"
	"github.com/mdbot/mdbot/services/library/internal/ledger"
)

// step is one edit of a document. Each sees the result of the one before.
type step func(*markdown.Document) (markdown.Edit, error)

// revision is a requested change to an existing document.
type revision struct {
	slug    string
	options *mdbotv1.WriteOptions
	steps   []step
	// summary describes the change if the caller did not.
	summary string
	// onlyAdds is set if the steps remove nothing, so that they fit any later text as well.
	onlyAdds bool
	// byLine is set if the steps fit only the text at the base revision.
	byLine bool
	dryRun bool
}

// revised is the outcome of a revision.
type revised struct {
	result        *mdbotv1.WriteResult
	before, after string
}

func (s *Service) revise(ctx context.Context, r revision) (outcome revised, err error) {
	if proposes(ctx) {
		return s.proposeRevision(ctx, r)
	}
	path, err := s.resolveToWrite(ctx, r.slug, false)
	if err != nil {
		return outcome, err
	}
	err = s.locked(ctx, path, func(current *ledger.Text, row catalog.Document) error {
		if current == nil {
			return ledger.Vanished(path)
		}
		next, err := s.nextText(ctx, r, current, row)
		if err != nil {
			return err
		}
		raw, err := s.encodeChecked(ctx, current, next.Document)
		if err != nil {
			return err
		}
		outcome = revised{before: current.Markdown.Text, after: next.Text}
		if r.dryRun {
			outcome.result, err = writeResult(row, current, false), folder.CheckSize(path, int64(len(raw)))
			next.warnings = append(next.warnings, s.linkcheck.NewlyBroken(ctx, path, current, next.Document)...)
		} else {
			text, unfit := ledger.Prepare(path, raw)
			if unfit != nil {
				return unfit
			} else if text.Markdown.Text == next.Text {
				text.Markdown = next.Document // it has been parsed
			}
			outcome.result, err = s.storeText(ctx, current, row, text, cmp.Or(r.options.GetSummary(), r.summary))
		}
		if err == nil {
			outcome.result.Merged = next.merged
			outcome.result.Warnings = joinWarnings(next.warnings, outcome.result.GetWarnings())
		}
		return err
	})
	return outcome, err
}

// encodeChecked returns the bytes of a document's next text, unless the caller may not write that.
func (s *Service) encodeChecked(ctx context.Context, current *ledger.Text, next *markdown.Document) ([]byte, error) {
	if err := cmp.Or(checkNoNotice(current.Markdown.Text, next.Text), checkFrontMatterSize(current.Markdown, next),
		s.checkLabels(ctx, current.Path, current.Markdown, next)); err != nil {
		return nil, err
	}
	return current.Encoding.Encode(next.Text)
}

// draft is a text on its way to the file.
type draft struct {
	*markdown.Document
	warnings []string
	merged   bool
}

func apply(document *markdown.Document, steps []step) (draft, error) {
	next := draft{Document: document}
	for _, step := range steps {
		edit, err := step(next.Document)
		if err != nil {
			return next, err
		}
		after, err := next.After(edit)
		if err != nil {
			return next, err
		}
		next.Document, next.warnings = after, append(next.warnings, edit.Warnings...)
	}
	return next, nil
}

// nextText applies the steps to the text that the caller had in mind, and carries them onto the current one.
func (s *Service) nextText(ctx context.Context, r revision, current *ledger.Text, row catalog.Document) (draft, error) {
	if err := current.CheckEditable(); err != nil {
		return draft{}, err
	}
	base := r.options.GetBaseRevision()
	if base == "" || base == current.Revision {
		next, err := apply(current.Markdown, r.steps)
		if err == nil && base == "" && !r.onlyAdds && s.overwritesUnseen(ctx, r.options.GetSeenRevision(), current, row, next.Text) {
			next.warnings = append(next.warnings, fmt.Sprintf("This replaced text that changed after you last read it. That text is in "+
				"version %s (see mdbot_get_diff). Pass base_revision to have such changes merged.", catalog.VersionName(row.VersionID)))
		}
		return next, err
	}
	original, _ := s.ledger.TextIfHad(ctx, row, base) // a text that cannot be read is no base either
	if original == nil {
		return draft{}, fault.New(fault.Conflict, "base_revision %.64q is not a revision of %s, which is now at %s", base, row.Slug(), current.Revision).
			Then("Read the document again, and pass the revision that comes with it")
	}
	if r.onlyAdds {
		if next, err := apply(current.Markdown, r.steps); err == nil {
			next.merged = true
			return next, nil
		}
	}
	ours, err := apply(original.Markdown, r.steps)
	if err != nil {
		return ours, err
	}
	merged, conflicts := markdown.Merge(original.Markdown.Text, ours.Text, current.Markdown.Text)
	if len(conflicts) > 0 {
		return ours, fault.New(fault.Conflict, "%s changed since base_revision where this edit changes it too: line %d now reads %.200q",
			row.Slug(), conflicts[0].Line, conflicts[0].Theirs).Then("Read it again (it is at revision %s) and redo the edit", current.Revision)
	}
	return draft{Document: markdown.Parse(merged), warnings: ours.warnings, merged: true}, nil
}

// overwritesUnseen reports whether the new text touches lines that differ from what the caller last read.
func (s *Service) overwritesUnseen(ctx context.Context, seen string, current *ledger.Text, row catalog.Document, next string) bool {
	if seen == "" || seen == current.Revision {
		return false
	}
	last, _ := s.ledger.TextIfHad(ctx, row, seen) // this is only for a warning
	if last == nil {
		return false
	}
	// Undo the unseen change in the new text. If the edit left it alone, all of it is there to undo.
	undone, conflicts := markdown.Merge(current.Markdown.Text, next, last.Markdown.Text)
	return len(conflicts) > 0 || changedLines(next, undone) < changedLines(current.Markdown.Text, last.Markdown.Text)
}

func changedLines(before, after string) int {
	difference := markdown.Diff(before, after)
	return difference.Additions + difference.Deletions
}

// checkNoNotice keeps a cut read from being written back as if it were whole.
func checkNoNotice(before, after string) error {
	if notice.Added(before, after) {
		return fault.New(fault.InvalidArgument, "The text holds the notice that ends a cut read, so it is only a part of a document").
			Then("Change just what you mean to, with section or mdbot_edit_document, or read the rest and leave the notice out")
	}
	return nil
}

// checkFrontMatterSize lets a block that is too large already be edited, as long as it does not grow.
func checkFrontMatterSize(before, after *markdown.Document) error {
	if size := after.BodyStart(); size > markdown.MaxFrontMatterBytes && (before == nil || size > before.BodyStart()) {
		return fault.New(fault.TooLarge, "The front matter would have %d bytes, and the limit is 1 MiB", size).Then("Move the bulk of it into the body")
	}
	return nil
}

func joinWarnings(first, second []string) []string {
	var all []string
	for _, warning := range slices.Concat(first, second) {
		if warning = ledger.Label(strings.TrimSpace(warning)); !slices.Contains(all, warning) {
			all = append(all, warning)
		}
	}
	return all
}
