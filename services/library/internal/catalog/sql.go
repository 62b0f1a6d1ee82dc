package catalog

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"io/fs"

	"github.com/pressly/goose/v3"

	"github.com/mdbot/mdbot/internal/fault"
	"github.com/mdbot/mdbot/internal/sqldb"
)

//go:embed migrations
var migrations embed.FS

// database is what the catalogue needs of a SQL engine. The queries keep to what SQLite and
// PostgreSQL share.
type database interface {
	Read(ctx context.Context, use func(*sql.Tx) error) error
	Lookup(ctx context.Context, query string, args []any, scan func(*sql.Rows) error) error
	Write(ctx context.Context, use func(*sql.Tx) error) error
	Check(ctx context.Context) error
	Close() error
}

type sqlStore struct{ database }

// NewSQLite returns a Store in a file, which is made on first use. A new file starts with the entries
// that recovered returns: that is how history outlives a damaged or deleted catalogue.
func NewSQLite(path string, recovered func() ([]*Entry, error)) Store {
	return sqlStore{sqldb.NewSQLite(sqldb.Options{
		Path: path,
		Prepare: func(ctx context.Context, db *sql.DB) error {
			if err := migrate(ctx, db, goose.DialectSQLite3, "migrations/sqlite"); err != nil {
				return err
			}
			return startLog(ctx, db, recovered)
		},
	})}
}

func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, dir string) error {
	steps, err := fs.Sub(migrations, dir)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, steps, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case stored > known:
		return fault.New(fault.Unavailable, "This library's state has format %d, and this MD Bot knows only up to %d", stored, known).
			Then("Upgrade MD Bot; the state has not been changed")
	case stored < known:
		_, err = provider.Up(ctx)
	}
	return err
}

func startLog(ctx context.Context, db *sql.DB, recovered func() ([]*Entry, error)) error {
	var logs int
	if err := db.QueryRowContext(ctx, "SELECT count(*) FROM log").Scan(&logs); err != nil || logs > 0 {
		return err
	}
	entries, err := recovered()
	if err != nil {
		return err
	}
	return sqldb.InTransaction(ctx, db, nil, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, "INSERT INTO log VALUES ($1, 0, 0, 0, '')", rand.Text()); err != nil {
			return err
		}
		return commit(ctx, tx, Batch{Entries: entries})
	})
}

// read runs queries on one view of the catalogue and returns what they give.
func read[T any](ctx context.Context, s sqlStore, query func(*sql.Tx) (T, error)) (result T, err error) {
	err = s.Read(ctx, func(tx *sql.Tx) error {
		result, err = query(tx)
		return err
	})
	return result, err
}

// paged runs a query for one page, and counts all its rows if the page does not tell.
func paged[T any](ctx context.Context, s sqlStore, scan func(*sql.Rows) (T, error), q listQuery, page Page) ([]T, int, error) {
	var total int
	items, err := read(ctx, s, func(tx *sql.Tx) ([]T, error) {
		args := arguments{values: q.args}
		limit := " LIMIT " + args.add(page.Limit) + " OFFSET " + args.add(page.Offset)
		items, err := sqldb.Collect(ctx, tx, scan, "SELECT "+q.columns+q.from+" ORDER BY "+q.order+limit, args.values...)
		if total = len(items); err != nil || page.Offset == 0 && total < page.Limit {
			return items, err
		}
		return items, tx.QueryRowContext(ctx, "SELECT count(*) FROM (SELECT 1"+q.from+") AS counted", q.args...).Scan(&total)
	})
	return items, total, err
}

type listQuery struct {
	columns, from, order string
	args                 []any
}
