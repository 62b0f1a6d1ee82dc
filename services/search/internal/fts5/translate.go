package fts5

import (
	"fmt"
	"strings"
	"time"

	"github.com/mdbot/mdbot/services/search/internal/index"
)

// translate turns a filter into a condition on the documents table.
func translate(filter index.Filter) (where string, args []any) {
	switch len(filter) {
	case 0:
		return "true", nil
	case 1:
		where, arg := translateCondition(filter[0])
		return where, []any{arg}
	}
	// Halving keeps the longest query within SQLite's limit on the depth of an expression.
	left, leftArgs := translate(filter[:len(filter)/2])
	right, rightArgs := translate(filter[len(filter)/2:])
	return "(" + left + " AND " + right + ")", append(leftArgs, rightArgs...)
}

func translateCondition(condition index.Condition) (where string, arg any) {
	switch c := condition.(type) {
	case index.Not:
		where, arg = translateCondition(c.Condition)
		return "NOT (" + where + ")", arg
	case index.Facet:
		return "id IN (SELECT rowid FROM facets(?))", quote(index.Phrase(c))
	case index.Holds:
		names := make([]string, len(c.Fields))
		for i, field := range c.Fields {
			names[i] = columns[field]
		}
		return "id IN (SELECT rowid FROM terms(?))", "{" + strings.Join(names, " ") + "}: " + quote(c.Phrase)
	case index.OneOf:
		return "id IN (SELECT value FROM json_each(?))", idList(c)
	case index.PathContains:
		return "instr(path, ?) > 0", string(c)
	case index.ModifiedSince:
		return "modified >= ?", time.Time(c).UnixMilli()
	}
	panic(fmt.Sprintf("fts5: unknown condition %T", condition))
}

// quote keeps a phrase from being read as FTS5's query syntax.
func quote(phrase index.Phrase) string {
	return `"` + strings.ReplaceAll(string(phrase), `"`, `""`) + `"`
}
