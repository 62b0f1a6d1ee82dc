package catalog

import (
	"context"
	"database/sql"

	"github.com/mdbot/mdbot/internal/sqldb"
)

func (s sqlStore) Head(ctx context.Context) (Head, error) {
	return read(ctx, s, func(tx *sql.Tx) (Head, error) { return readHead(ctx, tx) })
}

func readHead(ctx context.Context, tx *sql.Tx) (head Head, err error) {
	err = tx.QueryRowContext(ctx, "SELECT id, head, folder_identity FROM log").Scan(&head.LogID, &head.Seq, &head.FolderIdentity)
	return head, err
}

func (s sqlStore) Changes(ctx context.Context, after int64, maxCount int, maxBytes int64, withText bool) (head Head, changes []Change, err error) {
	changes, err = read(ctx, s, func(tx *sql.Tx) ([]Change, error) {
		if head, err = readHead(ctx, tx); err != nil || head.Seq <= after {
			return nil, err
		}
		changes, err := sqldb.Collect(ctx, tx, func(rows *sql.Rows) (c Change, err error) {
			err = rows.Scan(append(documentFields(&c.Document), &c.Seq)...)
			return c, err
		}, "SELECT "+documentColumns+`, c.seq FROM changes c JOIN documents d ON d.id = c.document_id AND d.seq = c.seq
			WHERE c.seq > $1 ORDER BY c.seq LIMIT $2`, after, maxCount)
		if err != nil || !withText {
			return changes, err
		}
		return attachTexts(ctx, tx, changes, maxBytes)
	})
	return head, changes, err
}

func attachTexts(ctx context.Context, tx *sql.Tx, changes []Change, maxBytes int64) (_ []Change, err error) {
	for i := range changes {
		change := &changes[i]
		if change.State != Present {
			continue
		}
		if change.Packed, err = packedText(context.WithoutCancel(ctx), tx, change.ID, change.Revision); err != nil {
			return nil, err
		}
		if maxBytes -= change.SizeBytes; maxBytes <= 0 {
			return changes[:i+1], nil
		}
	}
	return changes, nil
}
