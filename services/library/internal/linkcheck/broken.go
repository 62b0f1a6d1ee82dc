package linkcheck

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/mdbot/mdbot/internal/markdown"
	"github.com/mdbot/mdbot/services/library/internal/ledger"
	"github.com/mdbot/mdbot/services/library/internal/links"
)

const (
	// A write checks this many of its new links, and names this many that are broken.
	maxLinksChecked, maxLinksNamed = 200, 5
	// Before a scan has ended, a write reads this many files that the catalogue lacks, or gives no warning.
	maxUnscannedRead = 100
)

// NewlyBroken warns of the links that a write adds and that lead nowhere, and of those within the
// document that it breaks. It asks the catalogue, so it never waits for facts.db or a scan. The warning is a
// courtesy, so it is dropped on any doubt.
func (l Library) NewlyBroken(ctx context.Context, path string, before *ledger.Text, after *markdown.Document) []string {
	if !strings.Contains(after.Text, "[[") && !strings.Contains(after.Text, "](") && !strings.Contains(after.Text, "]:") {
		return nil
	}
	seen := map[links.Ref]bool{}
	marks := sync.OnceValue(func() *markdown.Landmarks { return before.Markdown.Landmarks() })
	if before != nil {
		for _, link := range before.Markdown.Links() {
			if ref, isLocal := links.RefOf(link); isLocal {
				seen[ref] = true
			}
		}
	}
	ownMarks := sync.OnceValue(after.Landmarks)
	isNew := func(ref links.Ref) bool {
		if !seen[ref] || ref.Target != "" {
			return !seen[ref]
		}
		_, works := ownMarks().Find(ref.Fragment)
		if !works {
			_, worked := marks().Find(ref.Fragment)
			return worked
		}
		return false
	}
	var added []markdown.Link
	asked := map[links.Ref]bool{}
	for _, link := range after.Links() {
		if ref, isLocal := links.RefOf(link); isLocal && !asked[ref] && len(added) < maxLinksChecked {
			if asked[ref] = true; isNew(ref) {
				added = append(added, link)
			}
		}
	}
	if len(added) == 0 {
		return nil
	}
	// Most links lead to a document that is known, which takes no look at the attachments.
	view := l.View(ctx)
	view.marks[path] = ownMarks()
	resolver := view.Resolver()
	if added = broken(resolver, path, added); len(added) == 0 {
		return nil
	}
	if !view.takeInFolder() {
		return nil
	}
	if added = broken(resolver, path, added); len(added) == 0 || view.err != nil {
		return nil
	}
	var named []string
	for _, link := range added[:min(len(added), maxLinksNamed)] {
		named = append(named, fmt.Sprintf("%.120q (line %d)", after.Text[link.TargetRange.Start:link.FragmentRange.End], link.Line))
	}
	if len(added) > maxLinksNamed {
		named = append(named, fmt.Sprintf("and %d more", len(added)-maxLinksNamed))
	}
	return []string{"New broken link to " + strings.Join(named, ", ") + ". Mend it, or create what it names."}
}

func broken(resolver links.Resolver, from string, all []markdown.Link) (failing []markdown.Link) {
	for _, link := range all {
		if ref, _ := links.RefOf(link); resolver.Resolve(from, ref).Broken {
			failing = append(failing, link)
		}
	}
	return failing
}
