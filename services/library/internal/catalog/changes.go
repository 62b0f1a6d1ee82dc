package catalog

import (
	"context"
	"database/sql"
)

func (s sqlStore) Head(ctx context.Context) (Head, error) {
	return read(ctx, s, func(tx *sql.Tx) (Head, error) { return readHead(ctx, tx) })
}

func readHead(ctx context.Context, tx *sql.Tx) (head Head, err error) {
	err = tx.QueryRowContext(ctx, "SELECT id, head, folder_identity FROM log").Scan(&head.LogID, &head.Seq, &head.FolderIdentity)
	return head, err
}

func (s sqlStore) Changes(ctx context.Context, after int64, maxCount int, maxBytes int64, withText bool) (head Head, changes []Change, err error) {
	text := "NULL"
	if withText {
		text = "(SELECT packed FROM texts WHERE document_id = d.id AND d.state = 'present')"
	}
	changes, err = read(ctx, s, func(tx *sql.Tx) (changes []Change, err error) {
		if head, err = readHead(ctx, tx); err != nil || head.Seq <= after {
			return nil, err
		}
		rows, err := tx.QueryContext(ctx, "SELECT "+documentColumns+", c.seq, "+text+`
			FROM changes c JOIN documents d ON d.id = c.document_id AND d.seq = c.seq
			WHERE c.seq > $1 ORDER BY c.seq LIMIT $2`, after, maxCount)
		if err != nil {
			return nil, err
		}
		defer rows.Close()
		for size := int64(0); (size == 0 || size < maxBytes) && rows.Next(); {
			var change Change
			if err := rows.Scan(append(documentFields(&change.Document), &change.Seq, &change.Packed)...); err != nil {
				return nil, err
			}
			if changes = append(changes, change); change.Packed != nil {
				size += change.SizeBytes
			}
		}
		return changes, rows.Err()
	})
	return head, changes, err
}
