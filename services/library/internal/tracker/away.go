package tracker

import (
	"context"
	"fmt"

	"github.com/mdbot/mdbot/internal/filestat"
	"github.com/mdbot/mdbot/services/library/internal/catalog"
	"github.com/mdbot/mdbot/services/library/internal/ledger"
)

// AwayWarning is empty unless the folder is out of reach, or has suddenly become empty.
func (t *Tracker) AwayWarning(ctx context.Context) (string, error) {
	if err := t.ledger.Folder.Check(); err != nil {
		return err.Error(), nil
	}
	if !t.ledger.Folder.IsEmpty() {
		return "", nil
	}
	known := 0
	err := t.ledger.Catalog.Stamps(ctx, func(_, _ string, state catalog.State) {
		if state != catalog.Deleted {
			known++
		}
	})
	if err != nil || known == 0 {
		return "", err
	}
	// Somebody may well delete their only document.
	if same, err := t.isSameFolder(ctx); err != nil || same && known == 1 {
		return "", err
	}
	return fmt.Sprintf("The folder %s is suddenly empty, as if its volume were not mounted. Its %d documents are not taken as "+
		"deleted until it holds something again.", t.ledger.Folder.Root(), known), nil
}

func (t *Tracker) isSameFolder(ctx context.Context) (bool, error) {
	head, err := t.ledger.Catalog.Head(ctx)
	return head.FolderIdentity == filestat.Identity(t.ledger.Folder.Root()), err
}

// holdIfAway reports whether the folder is away, in which case no deletion may be recorded. If the very
// same folder was emptied, its documents are really gone from there, and are hidden.
func (t *Tracker) holdIfAway(ctx context.Context) (bool, error) {
	warning, err := t.AwayWarning(ctx)
	if err != nil {
		return false, err
	}
	away := warning != ""
	t.away.Store(away)
	same, err := t.isSameFolder(ctx)
	switch {
	case err != nil:
	case !away && !same:
		err = t.ledger.Commit(ctx, catalog.Batch{FolderIdentity: filestat.Identity(t.ledger.Folder.Root())})
	case away && same && t.ledger.Folder.IsEmpty():
		err = t.hideAll(ctx)
	}
	return away, err
}

func (t *Tracker) hideAll(ctx context.Context) error {
	paths, err := t.ledger.Catalog.Paths(ctx, catalog.Filter{})
	if err != nil || len(paths) == 0 {
		return err
	}
	unlock, err := t.ledger.Lock(ctx, paths...)
	if err != nil {
		return err
	}
	defer unlock()
	rows, err := t.ledger.Catalog.Documents(ctx, paths...)
	if err != nil {
		return err
	}
	var changes []*ledger.Change
	for path, row := range rows {
		if row.State == catalog.Present && t.ledger.Folder.Stamp(path) == "" {
			changes = append(changes, ledger.Hide(row))
		}
	}
	return t.ledger.Commit(ctx, catalog.Batch{}, changes...)
}
