package fts5

import (
	"context"
	"database/sql"
)

// statements prepares each statement of a transaction once. They are closed with the transaction.
//
// The transaction ends with its context, so the statements, which are short, do not watch theirs: that
// would cost a goroutine apiece.
type statements struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
}

func (s *statements) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if statement, known := s.prepared[query]; known {
		return statement, nil
	}
	statement, err := s.tx.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	if s.prepared == nil {
		s.prepared = map[string]*sql.Stmt{}
	}
	s.prepared[query] = statement
	return statement, nil
}

func (s *statements) exec(ctx context.Context, query string, args ...any) error {
	statement, err := s.prepare(ctx, query)
	if err == nil {
		_, err = statement.ExecContext(context.WithoutCancel(ctx), args...)
	}
	return err
}

func (s *statements) scanRow(ctx context.Context, query string, args []any, into ...any) error {
	statement, err := s.prepare(ctx, query)
	if err != nil {
		return err
	}
	return statement.QueryRowContext(context.WithoutCancel(ctx), args...).Scan(into...)
}

// scanRows calls use after it has read each row into the given variables.
func (s *statements) scanRows(ctx context.Context, query string, args []any, use func(), into ...any) error {
	statement, err := s.prepare(ctx, query)
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(context.WithoutCancel(ctx), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}
