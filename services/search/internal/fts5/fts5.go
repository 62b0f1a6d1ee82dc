// Package fts5 is the text index in a SQLite file, which several processes may share.
package fts5

import (
	"context"
	"database/sql"

	"github.com/mdbot/mdbot/internal/sqldb"
	"github.com/mdbot/mdbot/services/search/internal/analysis"
	"github.com/mdbot/mdbot/services/search/internal/index"
)

// Raise the first number with any change to the schema or to what is stored in it.
const version = 1*1000 + analysis.Version

// The columns of the terms table, in the order of the fields.
var columns = [index.FieldCount]string{"title", "labels", "headings", "body", "metadata", "title_parts", "parts"}

const columnList = "title, labels, headings, body, metadata, title_parts, parts"

// The terms table has no content of its own, so a document's terms are kept packed, to delete them
// with. FTS5's contentless_delete would save that, but it leaves the old lengths in BM25's averages.
const schema = `
CREATE TABLE state (log TEXT NOT NULL, seq INTEGER NOT NULL, size INTEGER NOT NULL);
INSERT INTO state VALUES ('', 0, 0);
CREATE TABLE documents (
	id INTEGER PRIMARY KEY, slug TEXT NOT NULL, path TEXT NOT NULL, modified INTEGER NOT NULL,
	title TEXT NOT NULL, project TEXT NOT NULL, tags BLOB NOT NULL
);
CREATE TABLE contents (id INTEGER PRIMARY KEY, outline BLOB NOT NULL, text BLOB NOT NULL, terms BLOB NOT NULL);
CREATE TABLE spellings (length INTEGER, word TEXT, PRIMARY KEY (length, word)) WITHOUT ROWID;
CREATE VIRTUAL TABLE facets USING fts5(list, content='', contentless_delete=1, detail=none, tokenize=ascii);
CREATE VIRTUAL TABLE terms USING fts5(` + columnList + `, content='',
	tokenize="ascii tokenchars '` + analysis.TermPunctuation + `'");
INSERT INTO terms (terms, rank) VALUES ('automerge', 8), ('hashsize', 4194304);
`

// Index implements index.TextIndex.
type Index struct {
	db *sqldb.SQLite
}

// New touches no file. The index at path is opened, or created, on first use.
func New(path string) *Index {
	return &Index{sqldb.NewSQLite(sqldb.Options{
		Path:    path,
		Prepare: sqldb.DerivedSchema(schema, version),
		Derived: true,
	})}
}

// Close implements index.TextIndex.
func (x *Index) Close() error { return x.db.Close() }

func readState(ctx context.Context, tx *sql.Tx) (cursor index.Cursor, size int, err error) {
	err = tx.QueryRowContext(ctx, "SELECT log, seq, size FROM state").Scan(&cursor.Log, &cursor.Seq, &size)
	return cursor, size, err
}
