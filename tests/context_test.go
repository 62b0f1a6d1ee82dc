package tests

import (
	"fmt"
	"strings"
	"testing"
)

func TestContextGathersSectionsOnceEachWithinItsBudget(t *testing.T) {
	t.Parallel()
	firing := "## Firing\n\nFire the kiln slowly to cone six, hold it there for ten minutes, and let it cool overnight.\n"
	var long strings.Builder
	for i := range 400 {
		fmt.Fprintf(&long, "Entry %d was ordinary.\n\n", i)
	}
	_, s := serve(t, files{
		"v1/guide.md": "# Guide\n\n## Wedging\n\nKnead the clay.\n\n" + firing,
		"v2/guide.md": "# Guide\n\n" + firing,
		"log.md":      "# Log\n\n" + long.String() + "The kiln cracked at cone six.\n\n" + long.String(),
		"soup.md":     "# Soup\n\nSimmer.\n",
	})
	r := s.call("get_context", args{"query": "kiln cone six", "max_tokens": 300})
	text := r.str("markdown")
	equal(t, "the sections", sorted(r.column("sources", "section")), []string{"Firing", "Log"})
	contains(t, text, "let it cool overnight", "The kiln cracked", "guide#firing`", "`log#log`")
	lacks(t, text, "Knead", "Simmer")
	contains(t, r.text, text)
	if len(text) > 4*300 {
		t.Errorf("300 tokens came to %d bytes", len(text))
	}
	wantSlugs(t, s.call("get_context", args{"query": "kiln", "project": "v2"}).column("sources", "slug"), "v2/guide")
	s.call("get_context", args{"query": "xylophone"}).want(args{"markdown": ""})
	s.fail("invalid_argument", "get_context", args{"max_tokens": 3})
}

func TestContextWithoutAQueryIsMemoryThenRecentWork(t *testing.T) {
	t.Parallel()
	l := newLibrary(t, files{
		"memory/pottery.md": "# Memory\n\n" + strings.Repeat("- an old note\n", 2000) + "- prefers stoneware\n",
		"pottery/old.md":    "An old bowl.\n", "pottery/new.md": "A new mug.\n", "garden/kale.md": "Kale.\n",
	})
	l.setModified("pottery/old.md", "2020-01-01")
	r := l.serve().call("get_context", args{"project": "Pottery", "max_tokens": 500})
	wantSlugs(t, r.column("sources", "slug"), "memory/pottery", "pottery/new", "pottery/old")
	contains(t, r.str("markdown"), "prefers stoneware", "A new mug.")
}

func TestContextUsesMeaningOnceEmbedded(t *testing.T) {
	t.Parallel()
	_, s, _ := serveEmbedded(t)
	s.call("get_context", args{"query": "undo"}).want(args{"sources.0.slug": "ops", "sources.0.section": "Rollbacks"})
}
