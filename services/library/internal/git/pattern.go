package git

import (
	"regexp"
	"sync"
)

// pattern is compiled once, when it is first used.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
