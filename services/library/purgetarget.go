package library

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mdbot/mdbot/internal/fault"
	"github.com/mdbot/mdbot/internal/markdown"
	"github.com/mdbot/mdbot/internal/needle"
	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
	"github.com/mdbot/mdbot/services/library/internal/catalog"
	"github.com/mdbot/mdbot/services/library/internal/folder"
	"github.com/mdbot/mdbot/services/library/internal/history"
)

// A shorter text is in nearly every version.
const shortestNeedle = 4

// purgeTarget is what a request asks to have purged.
type purgeTarget struct {
	// documentID is 0 for the whole library.
	documentID int64
	// ranges has the first and the last id of each run of versions.
	ranges [][2]int64
	text   needle.Needle
	// holds remembers, by revision, whether the text is in it.
	holds map[string]bool
}

func (t *purgeTarget) covers(documentID int64) bool {
	return t.documentID == 0 || t.documentID == documentID
}

func (t *purgeTarget) takesWhole(documentID int64) bool {
	return documentID != 0 && t.documentID == documentID && len(t.ranges) == 0 && t.text == ""
}

func (t *purgeTarget) names(version catalog.Version) bool {
	return slices.ContainsFunc(t.ranges, func(r [2]int64) bool { return r[0] <= version.ID && version.ID <= r[1] })
}

// isIn takes a file's bytes, in any encoding.
func (t *purgeTarget) isIn(raw []byte) bool {
	if text, _, err := markdown.Decode(raw); err == nil {
		return t.text.In(text)
	}
	return t.text.In(string(raw))
}

// purgeTargetOf also brings the catalogue and the reviews up to date.
func (s *Service) purgeTargetOf(ctx context.Context, req *mdbotv1.PurgeRequest) (*purgeTarget, error) {
	target := &purgeTarget{text: needle.Of(req.GetText()), holds: map[string]bool{}}
	switch {
	case req.GetText() != "" && utf8.RuneCountInString(string(target.text)) < shortestNeedle:
		return nil, fault.New(fault.InvalidArgument, "The text is too short to purge by").Then("Give at least %d characters", shortestNeedle)
	case req.GetText() != "" && len(req.GetVersions()) > 0:
		return nil, fault.New(fault.InvalidArgument, "A purge takes either versions or a text").Then("Leave one of them out")
	case req.GetText() == "" && req.GetSlug() == "":
		return nil, fault.New(fault.InvalidArgument, "A purge needs a document or a text").Then("Give one of them")
	}
	if err := s.tracker.Scan(ctx, false); err != nil {
		return nil, err
	}
	if err := s.tracker.CheckInPlace(ctx); err != nil {
		return nil, err
	}
	if _, err := s.catchUp(ctx); err != nil || req.GetSlug() == "" {
		return target, err
	}
	row, err := s.documentToPurge(ctx, req.GetSlug())
	if err != nil {
		return nil, err
	}
	target.documentID = row.ID
	for _, given := range req.GetVersions() {
		first, last, isRange := strings.Cut(given, "..")
		if !isRange {
			last = first
		}
		var ends [2]int64
		for i, name := range []string{first, last} {
			if name == "" { // which would be the latest
				return nil, fault.New(fault.InvalidArgument, "%.64q names no version", given).Then("Give an id such as v4, or a range such as v4..v9")
			}
			version, _, err := s.version(ctx, row, name)
			if err != nil {
				return nil, err
			}
			ends[i] = version.ID
		}
		target.ranges = append(target.ranges, [2]int64{min(ends[0], ends[1]), max(ends[0], ends[1])})
	}
	return target, nil
}

// documentToPurge takes no guess. It also finds a document that an earlier purge has taken the name of.
func (s *Service) documentToPurge(ctx context.Context, given string) (catalog.Document, error) {
	file, err := s.locate(ctx, given, true)
	if errors.Is(err, folder.ErrMissing) {
		name, _ := s.parse(given) // locate has
		var prefixes []string
		for _, candidate := range name.Paths() {
			prefixes = append(prefixes, namelessPrefix(candidate))
		}
		if err = s.catalog.Stamps(ctx, func(known, _ string, state catalog.State) {
			if state == catalog.Deleted && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(known, prefix) }) {
				file = known
			}
		}); err == nil && file == "" {
			err = s.notFound(ctx, given)
		}
	}
	if err != nil {
		return catalog.Document{}, err
	}
	return s.historyOf(ctx, file)
}

var namelessPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^purged-[0-9a-f]{6}-\d+\.md$`)
})

func isNameless(file string) bool {
	return namelessPath().MatchString(file)
}

// namelessPrefix has too little of a hash to tell the name, and enough to be found by it.
func namelessPrefix(file string) string {
	return fmt.Sprintf("purged-%.6s-", history.Revision([]byte(file)))
}
