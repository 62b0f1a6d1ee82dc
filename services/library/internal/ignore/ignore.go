// Package ignore matches paths against rules in the syntax of .gitignore, and names the rule that matched.
package ignore

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// Rule is one line of an ignore file.
type Rule struct {
	source string
	line   int
	text   string

	base        string // the folder that the rule applies to, ending in "/" unless it is the top
	glob        string
	anchored    bool
	negated     bool
	foldersOnly bool
}

// Text is the rule as it was written.
func (r *Rule) Text() string { return r.text }

func (r *Rule) String() string {
	return fmt.Sprintf("the rule %q in %s, line %d", r.text, r.source, r.line)
}

// Rules are in order of rising precedence.
type Rules []Rule

// Parse reads the rules that content gives for the folder base, which is "" or ends in "/".
func Parse(source, base, content string) Rules {
	var rules Rules
	for i, line := range strings.Split(strings.TrimPrefix(content, "\uFEFF"), "\n") {
		text := trimLineEnd(line)
		if text == "" || text[0] == '#' {
			continue
		}
		rule := Rule{source: source, line: i + 1, text: text, base: norm.NFC.String(base)}
		rule.glob, rule.negated = strings.CutPrefix(norm.NFC.String(text), "!")
		rule.glob, rule.foldersOnly = strings.CutSuffix(rule.glob, "/")
		rule.anchored = strings.Contains(rule.glob, "/")
		rule.glob = toDoublestar(strings.TrimPrefix(rule.glob, "/"))
		if doublestar.ValidatePattern(rule.glob) {
			rules = append(rules, rule)
		}
	}
	return rules
}

func trimLineEnd(line string) string {
	line = strings.TrimSuffix(line, "\r")
	text := strings.TrimRight(line, " ")
	if strings.HasSuffix(text, `\`) && text != line {
		return text + " "
	}
	return text
}

// toDoublestar bridges two differences: git has no braces, and its "a/**" does not match "a" itself.
func toDoublestar(glob string) string {
	if strings.ContainsAny(glob, "{}") {
		glob = strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`).Replace(glob)
	}
	if strings.HasSuffix(glob, "/**") {
		return glob + "/*"
	}
	return glob
}

// With returns the rules followed by more, which win over them.
func (rules Rules) With(more Rules) Rules {
	if len(more) == 0 {
		return rules
	}
	return slices.Concat(rules, more)
}

// Match returns the rule that excludes this very entry, or nil. It does not look at the folders above.
func (rules Rules) Match(name string, isFolder bool) *Rule {
	if len(rules) == 0 {
		return nil
	}
	name = norm.NFC.String(name)
	for i := len(rules) - 1; i >= 0; i-- {
		if rule := &rules[i]; rule.matches(name, isFolder) {
			if rule.negated {
				return nil
			}
			return rule
		}
	}
	return nil
}

// Covers returns the rule that excludes a file or one of the folders above it, or nil.
func (rules Rules) Covers(file string) *Rule {
	for i, c := range file {
		if c != '/' {
			continue
		}
		if rule := rules.Match(file[:i], true); rule != nil {
			return rule
		}
	}
	return rules.Match(file, false)
}

func (r *Rule) matches(name string, isFolder bool) bool {
	name, below := strings.CutPrefix(name, r.base)
	if !below || r.foldersOnly && !isFolder {
		return false
	}
	if !r.anchored {
		name = path.Base(name)
	}
	return doublestar.MatchUnvalidated(r.glob, name)
}
