package query

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

// typed writes a clause as a user would, or reports false if its value cannot be quoted.
func typed(clause Clause) (text string, ok bool) {
	quoted := func(value string) string {
		ok = ok && !strings.ContainsAny(value, quotes)
		return `"` + value + `"`
	}
	ok = true
	switch c := clause.(type) {
	case Not:
		text, ok = typed(c.Clause)
		text = "-" + text
	case Text:
		text, ok = c.Value, !strings.ContainsAny(c.Value, quotes+"[:")
	case Phrase:
		text = quoted(c.Value)
	case Match:
		text = string(c.Field) + ":" + quoted(c.Value)
	case After:
		text = "after:" + c.Time.Format(time.RFC3339Nano)
	case Before:
		text = "before:" + c.Time.Format(time.RFC3339Nano)
	case Property:
		text = "[" + quoted(c.Key) + ":" + quoted(c.Value) + "]"
	}
	return text, ok
}

func FuzzQueries(f *testing.F) {
	for _, seed := range []string{`it's "warm -cold`, `tag:a -path:"b c" [k:v] -[k] after:2031-07-04 before:x`, `C++ --flag “curled” [[link]]`, `title:.*x project:p`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		if !utf8.ValidString(input) {
			t.Skip("a call cannot carry it")
		}
		pattern, filters := SplitPattern(input)
		if !strings.Contains(input, pattern) || len(filters.Clauses) == 0 && pattern != input || skipSpace(input) != "" && skipSpace(pattern) == "" {
			t.Fatalf("the pattern is %q, with %s", pattern, filters)
		}
		q := Parse(input)
		if (len(q.Clauses) == 0) != (skipSpace(input) == "") {
			t.Fatalf("it reads as %q", q)
		}
		var parts []string
		for _, clause := range q.Clauses {
			text, ok := typed(clause)
			if !ok {
				return
			}
			parts = append(parts, text)
		}
		if again := Parse(strings.Join(parts, " ")); again.String() != q.String() {
			t.Fatalf("%s is typed as %q, which reads as %s", q, parts, again)
		}
	})
}
