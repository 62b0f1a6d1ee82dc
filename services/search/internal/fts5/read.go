package fts5

import (
	"context"
	"database/sql"
	"strings"

	"github.com/mdbot/mdbot/services/search/internal/index"
)

// View implements index.TextIndex.
func (x *Index) View(ctx context.Context, use func(index.Reader) error) error {
	return x.db.Read(ctx, func(tx *sql.Tx) error {
		cursor, size, err := readState(ctx, tx)
		if err == nil {
			err = use(&reader{statements: statements{tx: tx}, cursor: cursor, size: size, frequencies: map[index.Phrase]int{}})
		}
		return noticeDamage(err)
	})
}

// reader implements index.Reader within one transaction. Nothing outlives it, so nothing goes stale
// when another process writes.
type reader struct {
	statements
	cursor      index.Cursor
	size        int
	frequencies map[index.Phrase]int
}

func (r *reader) Cursor() index.Cursor { return r.cursor }

func (r *reader) Size() int { return r.size }

func (r *reader) Frequency(ctx context.Context, phrase index.Phrase) (int, error) {
	if frequency, known := r.frequencies[phrase]; known {
		return frequency, nil
	}
	var frequency int
	if err := r.scanRow(ctx, "SELECT count(*) FROM terms(?)", []any{quote(phrase)}, &frequency); err != nil {
		return 0, err
	}
	r.frequencies[phrase] = frequency
	return frequency, nil
}

func (r *reader) Count(ctx context.Context, anyOf []index.Phrase, filter index.Filter) (count int, err error) {
	if len(anyOf) == 1 && len(filter) == 0 {
		return r.Frequency(ctx, anyOf[0])
	}
	where, args := translate(filter)
	query := "SELECT count(*) FROM documents WHERE " + where
	switch {
	case len(anyOf) > 0 && len(filter) == 0:
		query, args = "SELECT count(*) FROM terms(?)", []any{matchAny(anyOf)}
	case len(anyOf) > 0:
		query, args = query+" AND id IN (SELECT rowid FROM terms(?))", append(args, matchAny(anyOf))
	}
	err = r.scanRow(ctx, query, args, &count)
	return count, err
}

func (r *reader) Newest(ctx context.Context, filter index.Filter, limit int) ([]index.Hit, error) {
	where, args := translate(filter)
	return r.hits(ctx, "SELECT id, slug FROM documents WHERE "+where+" ORDER BY modified DESC, slug LIMIT ?", append(args, limit))
}

func (r *reader) hits(ctx context.Context, query string, args []any) (hits []index.Hit, err error) {
	var hit index.Hit
	err = r.scanRows(ctx, query, args, func() { hits = append(hits, hit) }, (*int64)(&hit.ID), &hit.Slug)
	return hits, err
}

func (r *reader) Summary(ctx context.Context, id index.ID) (s index.Summary, err error) {
	var tags []byte
	err = r.scanRow(ctx, "SELECT slug, title, project, tags FROM documents WHERE id = ?", []any{id}, &s.Slug, &s.Title, &s.Project, &tags)
	if err == nil {
		s.Tags, err = unpackStrings(tags)
	}
	return s, err
}

func (r *reader) Content(ctx context.Context, id index.ID) (index.Content, error) {
	var outline, text []byte
	if err := r.scanRow(ctx, "SELECT outline, text FROM contents WHERE id = ?", []any{id}, &outline, &text); err != nil {
		return index.Content{}, err
	}
	return unpackContent(outline, text)
}

func (r *reader) Spellings(ctx context.Context, shortest, longest int) ([]string, error) {
	var words sql.NullString // one row crosses the driver much faster than thousands
	err := r.scanRow(ctx, "SELECT group_concat(word, ' ') FROM spellings WHERE length BETWEEN ? AND ?", []any{shortest, longest}, &words)
	return strings.Fields(words.String), err
}
