package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOldTextsExpireUnlessTheyAreNeeded(t *testing.T) {
	t.Parallel()
	l := newLibrary(t, files{"owl.md": noise(0, 20_000), "gone.md": "Precious.\n", "talk.md": "Quoted words.\n"})
	l.env = []string{"MDBOT_HISTORY_VERSIONS=2"}
	s := l.serve()
	var versions []string
	record := func() { versions = append(versions, s.versions("owl").str("versions.0.version_id")) }
	record()
	for i := 1; i < 8; i++ {
		if text := noise(uint64(i), 20_000); i == 3 {
			s.update("owl", args{"markdown": text})
		} else {
			l.save("owl.md", text)
		}
		record()
	}
	s.call("comment", args{"slug": "talk", "text": "Why?", "quote": "Quoted words."})
	for i := range 3 {
		l.save("talk.md", fmt.Sprint("Other words ", i))
		s.get("talk")
	}
	l.remove("gone.md")
	s.versions("gone")
	wantKept := func(s *server, kept ...int) {
		t.Helper()
		var readable []int
		for i, id := range versions {
			read := args{"slug": "owl", "version_id": id}
			if r := s.try("get_document", read); r.failed {
				contains(t, s.fail("not_found", "get_document", read), "expired", "history_versions")
			} else if readable = append(readable, i); r.str("markdown") != noise(uint64(i), 20_000) {
				t.Errorf("version %d has another text", i)
			}
		}
		equal(t, "the versions that can be read", readable, kept)
	}
	size := func() int64 { return survey(t, l.historyDir())["texts.gz"].Size }

	before := size()
	l.run("index")
	wantKept(s, 2, 3, 6, 7) // the agent's version waits for review
	l.review("accept", l.newestReview().str("id"))
	l.run("index")
	wantKept(s, 6, 7)
	if size() > before/3 {
		t.Errorf("the texts took %d bytes, and still take %d", before, size())
	}
	s.versions("owl").want(args{"total": 8})
	contains(t, s.fail("not_found", "restore_version", args{"slug": "owl", "version_id": versions[0], "confirm": true}), "expired")
	s.call("get_document", args{"slug": "talk", "version_id": s.versions("talk").str("versions.3.version_id")}).want(args{"markdown": "Quoted words.\n"})
	s.restore("gone", s.versions("gone").str("versions.0.version_id"))
	l.wantFile("gone.md", "Precious.\n")

	if !inStack {
		contains(t, string(l.run("doctor")), "latest 2 versions")
		backup, restored := filepath.Join(t.TempDir(), "notes.tar.gz"), newLibrary(t, nil)
		l.run("backup", backup)
		restored.run("backup", "restore", backup)
		wantKept(restored.serve(), 6, 7)
	}
}

func TestTheLinksOfAMoveKeepTheirTextsWhileItIsUnderReview(t *testing.T) {
	t.Parallel()
	for name, accepts := range map[string]bool{"open": false, "accepted": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			content := files{"a.md": "A.\n", "b.md": "B.\n", "i.md": "[[a]] [[b]]\n"}
			l := newLibrary(t, content)
			l.env = []string{"MDBOT_HISTORY_VERSIONS=1"}
			s := l.serve()
			s.status()
			s.call("delete_document", args{"slug": "a", "confirm": true})
			s.call("move_document", args{"slug": "b", "new_slug": "a"})
			if accepts {
				l.review("accept", l.newestReview().str("id"))
			}
			l.run("index")
			output, succeeded := l.undo("y\n")
			if equal(t, output, succeeded, !accepts); accepts {
				_, outcome, _ := strings.Cut(output, "Undo this?")
				contains(t, outcome, "Kept in i", "expired")
				content["i.md"] = "[[b]] [[b]]\n"
			}
			l.wantOnly(content)
		})
	}
}

func TestTheLinksToARenamedHeadingKeepTheirTextsWhileItIsUnderReview(t *testing.T) {
	t.Parallel()
	content := files{"a.md": "# A\n\n## Old\n", "i.md": "[[a#Old]]\n"}
	l := newLibrary(t, content)
	l.env = []string{"MDBOT_HISTORY_VERSIONS=1"}
	s := l.serve()
	s.status()
	s.call("move_document", args{"slug": "a", "section": "Old", "new_heading": "New"})
	l.run("index")
	output, succeeded := l.undo("y\n")
	equal(t, output, succeeded, true)
	l.wantOnly(content)
}

func TestTextsDoNotExpireBeforeGitHasThem(t *testing.T) {
	onLaptop(t, "a work tree of the user's own")
	t.Parallel()
	origin := newOrigin(t, files{"owl.md": "Zero.\n"})
	h := newHost(t, "MDBOT_HISTORY_VERSIONS=1")
	c := h.clone(origin.origin)
	s := c.agent(clientName)
	must(t, os.Rename(origin.origin, origin.origin+"-away"))
	first := s.update("owl", args{"markdown": "One.\n"}).str("version_id")
	s.update("owl", args{"markdown": "Two.\n"})
	expire := func() {
		for _, id := range jsonOf(t, h.command("review", "list", "--json", "--library", c.name)).column("reviews", "id") {
			h.operate("library", "review", "accept", id, "--library", c.name)
		}
		h.operate("library", "index", "--library", c.name)
	}
	expire()
	s.call("get_document", args{"slug": "owl", "version_id": first}).want(args{"markdown": "One.\n"})
	must(t, os.Rename(origin.origin+"-away", origin.origin))
	c.sync()
	expire()
	contains(t, s.fail("not_found", "get_document", args{"slug": "owl", "version_id": first}), "expired")
}
