package sqldb

import (
	"context"
	"database/sql"
	"sync"
)

// Lookup is Do for a single query that is quick and asked often. It needs no transaction, and its
// statement stays prepared, so its text must come from a small fixed set.
func (s *SQLite) Lookup(ctx context.Context, query string, args []any, scan func(*sql.Rows) error) error {
	return s.Do(ctx, func(db *sql.DB) error {
		statement, err := s.statements.get(ctx, db, query)
		if err != nil {
			return err
		}
		// Watching the context would cost a goroutine, and more than the query.
		rows, err := statement.QueryContext(context.WithoutCancel(ctx), args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if err := scan(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}

// statements holds those prepared for one handle. They are closed with it.
type statements struct {
	mu      sync.Mutex
	db      *sql.DB
	byQuery map[string]*sql.Stmt
}

func (s *statements) get(ctx context.Context, db *sql.DB, query string) (statement *sql.Stmt, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db != db {
		s.db, s.byQuery = db, map[string]*sql.Stmt{}
	}
	if s.byQuery[query] == nil {
		s.byQuery[query], err = db.PrepareContext(ctx, query)
	}
	return s.byQuery[query], err
}
