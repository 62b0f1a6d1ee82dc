package query

import "testing"

func TestParse(t *testing.T) {
	for input, want := range map[string]string{
		`how do I  undo it?`:           `(text "how do I undo it?")`,
		`a "b c" -d -"e f"`:            `(text "a") (phrase "b c") (not (text "d")) (not (phrase "e f"))`,
		`Tag:x -path:"a b" title:y`:    `(tag "x") (not (path "a b")) (title "y")`,
		`project:p content:“c d”`:      `(project "p") (content "c d")`,
		`after:2031-07-04 before:2032`: `(after 2031-07-04 00:00:00) (before 2032-01-01 00:00:00)`,
		`-after:soon`:                  `(text "-after:soon")`,
		`[a] [b c: d] -[e:"f"]`:        `(property "a" "") (property "b c" "d") (not (property "e" "f"))`,
		`[[a]] [b](c) [ ] d[0] [e`:     `(text "[[a]] [b](c) [ ] d[0] [e")`,
		`[https://a.example]`:          `(text "[https://a.example]")`,
		`verdict: warm tag: x a:b`:     `(text "verdict: warm tag: x a:b")`,
		`it's "warm`:                   `(text "it's \"warm")`,
		`path:"open`:                   `(path "open")`,
		`foo-bar - --force -> ***`:     `(text "foo-bar - --force -> ***")`,
		"  ":                           ``,
	} {
		if got := Parse(input).String(); got != want {
			t.Errorf("Parse(%q)\n got %s\nwant %s", input, got, want)
		}
	}
}

func TestSplitPattern(t *testing.T) {
	for input, want := range map[string][2]string{
		`tag:x ^a  b$ -path:"c d" after:2031`: {`^a  b$`, `(tag "x") (not (path "c d")) (after 2031-01-01 00:00:00)`},
		`[a-z] [a:b] -x "q"`:                  {`[a-z] [a:b] -x "q"`},
		`title:draft`:                         {`title:draft`},
		`x title:.*draft`:                     {`x title:.*draft`},
		`a tag:x b`:                           {`a tag:x b`},
		` after:soon `:                        {` after:soon `},
	} {
		if pattern, filters := SplitPattern(input); [2]string{pattern, filters.String()} != want {
			t.Errorf("SplitPattern(%q) = %q, %s; want %q", input, pattern, filters, want)
		}
	}
}
