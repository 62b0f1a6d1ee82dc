package library

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mdbot/mdbot/internal/markdown"
	"github.com/mdbot/mdbot/services/library/internal/catalog"
	"github.com/mdbot/mdbot/services/library/internal/ledger"
	"github.com/mdbot/mdbot/services/library/internal/links"
)

const (
	// A write checks this many of its new links, and names this many that are broken.
	maxLinksChecked, maxLinksNamed = 200, 5
	// Before a scan has ended, a write reads this many files that the catalogue lacks, or gives no warning.
	maxUnscannedRead = 100
)

// newBrokenLinks warns of the links that a write adds and that lead nowhere, and of those within the
// document that it breaks. It asks the catalogue, so it never waits for facts.db or a scan. The warning is a
// courtesy, so it is dropped on any doubt.
func (s *Service) newBrokenLinks(ctx context.Context, path string, before *ledger.Text, after *markdown.Document) []string {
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
	view := &catalogView{ctx: ctx, s: s, marks: map[string]*markdown.Landmarks{path: ownMarks()}}
	resolver := links.Resolver{Library: view, Site: s.site()}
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

// catalogView is a links.Library that reads the catalogue and the files. It keeps the first error.
type catalogView struct {
	ctx    context.Context
	s      *Service
	others map[string][]links.File
	marks  map[string]*markdown.Landmarks
	// documents has the catalogue's answers so far.
	documents map[string][]links.File
	err       error
}

// takeInFolder adds the attachments, and the documents that no scan has come to. It reports whether that is all.
func (v *catalogView) takeInFolder() bool {
	inventory := v.s.attachments.List(0)
	v.others = map[string][]links.File{}
	for _, entry := range inventory.Paths {
		file := links.Listed(entry)
		v.others[links.Key(file.Path)] = append(v.others[links.Key(file.Path)], file)
	}
	if head, err := v.s.catalog.Head(v.ctx); err != nil || head.LogID == v.s.tracker.ScannedLog() {
		return err == nil
	}
	known, err := v.s.catalog.Paths(v.ctx, catalog.Filter{})
	slices.Sort(known)
	unscanned := slices.DeleteFunc(slices.Clone(inventory.Documents), func(path string) bool {
		_, isKnown := slices.BinarySearch(known, path)
		return isKnown
	})
	if err != nil || len(unscanned) > maxUnscannedRead {
		return false
	}
	for _, path := range unscanned {
		var metadata markdown.Metadata
		if text, err := v.s.ledger.Read(path); err == nil {
			metadata = text.Markdown.Metadata()
		}
		for key, via := range links.Names(path, metadata.Title, metadata.Aliases) {
			v.others[key] = append(v.others[key], links.File{Path: path, Via: via})
		}
	}
	return true
}

func (v *catalogView) Named(key string) []links.File {
	if v.err != nil {
		return nil
	}
	files, known := v.documents[key]
	if !known {
		var documents []catalog.Document
		documents, v.err = v.s.catalog.Answering(v.ctx, key)
		for _, d := range documents {
			if via, ok := links.Names(d.Path, d.Title, d.Aliases)[key]; ok {
				files = append(files, links.File{Path: d.Path, Via: via})
			}
		}
		if v.documents == nil {
			v.documents = map[string][]links.File{}
		}
		v.documents[key] = files
	}
	return slices.Concat(files, v.others[key])
}

func (v *catalogView) Landmarks(document string) *markdown.Landmarks {
	if _, known := v.marks[document]; !known {
		if text, err := v.s.ledger.Read(document); err == nil {
			v.marks[document] = text.Markdown.Landmarks()
		}
	}
	return v.marks[document]
}

// LeftOut also takes in a file that the catalogue is yet to hear of.
func (v *catalogView) LeftOut(path string) bool {
	return v.s.folder.LeftOut(path) || v.s.folder.Has(path) || v.s.folder.Has(path+".md")
}
