// Package seeded makes a package's property tests repeatable.
package seeded

import (
	"flag"
	"log"
	"testing"
)

// Main runs the tests with a fixed seed. -rapid.seed and -rapid.checks still override it.
func Main(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}
