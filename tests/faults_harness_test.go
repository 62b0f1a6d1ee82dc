package tests

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// The tests whose names start with TestFaults are short unless this is set.
var soaking = os.Getenv("MDBOT_TEST_SOAK") == "1"

func shortOrSoak(short, soak int) int {
	if soaking {
		return soak
	}
	return short
}

// seeded has a fixed seed, but in a soak. The seed decides what is done, and the system how that interleaves.
func seeded(t *testing.T) *rand.Rand {
	t.Helper()
	seed := uint64(countFrom("MDBOT_TEST_SEED", shortOrSoak(1, rand.IntN(1e9))))
	t.Logf("MDBOT_TEST_SEED=%d", seed)
	return rand.New(rand.NewPCG(seed, 0))
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// derived is what the indexes say of a library, with the hits of some searches.
func (s *server) derived(queries ...string) map[string]any {
	s.t.Helper()
	list := s.call("list_documents", args{"limit": 100, "sort_by": "title"})
	var documents []string
	for i := range list.column("documents", "slug") {
		document := field[map[string]any](list, fmt.Sprint("documents.", i))
		documents = append(documents, fmt.Sprint(document["slug"], document["title"], document["project"], document["tags"], document["word_count"], document["modified_at"]))
	}
	links := s.call("get_links", args{"limit": 100})
	all := map[string]any{
		"documents": sorted(documents), "tags": s.call("list_tags", args{"limit": 100}).get("tags"), "broken": links.get("broken"), "orphans": links.get("orphans"),
	}
	for _, table := range []string{
		"slug, title, project, folder, word_count, size_bytes FROM documents ORDER BY 1", "* FROM tags ORDER BY 1, 2", "* FROM properties ORDER BY 1, 2, 3",
		"* FROM sections ORDER BY 1, line", "* FROM links ORDER BY 1, 2, 3", "* FROM tasks ORDER BY 1, 2",
	} {
		all[table] = s.call("query", args{"sql": "SELECT " + table}).want(args{"truncated": false}).get("rows")
	}
	for _, query := range queries {
		all["search "+query] = sorted(s.call("search", args{"query": query, "mode": "fulltext", "limit": 50, "include_snippets": false}).column("results", "slug"))
	}
	return all
}

// wantAsRebuilt compares a library at rest with what a new home makes of the same folder. It does not ask for a scan.
func (l *library) wantAsRebuilt(s *server, queries ...string) {
	l.t.Helper()
	fresh := (&library{t: l.t, dir: l.dir, home: l.t.TempDir()}).serveOnLaptop()
	want := fresh.derived(queries...)
	fresh.stop()
	var got map[string]any
	defer func() { equal(l.t, "what is derived", got, want) }()
	eventually(l.t, "the indexes to equal a rebuild", func() bool {
		got = s.derived(queries...)
		return asJSON(l.t, got) == asJSON(l.t, want)
	})
}

// readableRevisions reads every version of the documents that have had a history.
func (l *library) readableRevisions(s *server) map[string]bool {
	l.t.Helper()
	revisions := map[string]bool{}
	for _, slug := range l.slugsInJournal() {
		for offset, total := 0, 1; offset < total; offset += 100 {
			page := s.try("get_versions", args{"slug": slug, "limit": 100, "offset": offset})
			if page.get("error.code") == "not_found" { // it has moved on
				break
			}
			total = page.num("total")
			for _, id := range page.column("versions", "version_id") {
				revisions[s.call("get_document", args{"slug": slug, "version_id": id}).str("revision")] = true
			}
		}
	}
	return revisions
}

func (l *library) historyDir() string {
	l.t.Helper()
	if !inStack {
		return l.statePath("history")
	}
	var paths struct{ History string }
	placed := l.inStack()
	must(l.t, json.Unmarshal([]byte(placed.host.operate("library", "paths", "--json", "--library", placed.name)), &paths))
	return paths.History
}

// slugsInJournal includes those under which a deleted document's history is put when another takes its place.
func (l *library) slugsInJournal() (slugs []string) {
	l.t.Helper()
	journal, err := os.ReadFile(filepath.Join(l.historyDir(), "versions.jsonl"))
	must(l.t, err)
	for line := range strings.Lines(string(journal)) {
		var record struct {
			ID      int
			Path    string
			Deleted bool
		}
		if json.Unmarshal([]byte(line), &record) == nil {
			slug := strings.TrimSuffix(record.Path, ".md")
			if slugs = append(slugs, slug); record.Deleted {
				slugs = append(slugs, slug+" (deleted v"+strconv.Itoa(record.ID)+")")
			}
		}
	}
	return slices.Compact(sorted(slugs))
}
