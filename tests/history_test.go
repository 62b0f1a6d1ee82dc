package tests

import (
	"compress/gzip"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
)

// texts is what a document held at each of its versions, newest first.
func (s *server) texts(slug string) (texts []string) {
	s.t.Helper()
	for _, id := range s.versions(slug).column("versions", "version_id") {
		texts = append(texts, s.call("get_document", args{"slug": slug, "version_id": id}).str("markdown"))
	}
	return texts
}

func (s *server) wantNoDeletion(slug string) {
	s.t.Helper()
	if history := s.versions(slug); slices.Contains(history.column("versions", "deleted"), "true") {
		s.t.Errorf("the history has a deletion:\n%s", history.text)
	}
}

func (s *server) restore(slug, version string) reply {
	s.t.Helper()
	return s.call("restore_version", args{"slug": slug, "version_id": version, "confirm": true})
}

func TestEveryChangeIsAVersion(t *testing.T) {
	t.Parallel()
	l, s := serve(t, files{"owl.md": "one\n"})
	written := s.update("owl", args{"markdown": "two words\n", "summary": "Reworded"})
	l.save("owl.md", "three\n")
	s.call("edit_document", args{"slug": "owl", "find": "three", "replace": "four", "summary": "Counted on"})
	history := s.versions("owl").want(args{
		"versions.0.summary": "Counted on", "versions.2.summary": "Reworded", "versions.2.word_count": 2, "versions.2.version_id": written.get("version_id"),
	})
	wantSlugs(t, history.column("versions", "author"), clientName, "external", clientName, "external")
	wantSlugs(t, s.texts("owl"), "four\n", "three\n", "two words\n", "one\n")
	s.call("get_versions", args{"slug": "owl", "limit": 1, "offset": 2}).want(args{"total": 4, "versions": []any{history.get("versions.2")}})
}

func TestDiffAndRestore(t *testing.T) {
	t.Parallel()
	l, s := serve(t, files{"owl.md": "- a\n", "other.md": "x"})
	first := s.versions("owl").str("versions.0.version_id")
	second := s.update("owl", args{"append": "- b"}).str("version_id")
	third := s.update("owl", args{"markdown": "- b\n- c\n"}).str("version_id")
	latest := s.call("get_diff", args{"slug": "owl"}).want(args{"from_version": second, "to_version": third, "additions": 1, "deletions": 1})
	contains(t, latest.str("diff_markdown"), "\n-- a\n", "\n+- c\n")
	s.call("get_diff", args{"slug": "owl", "from_version": first}).want(args{"to_version": third, "additions": 2, "deletions": 1})
	s.call("get_diff", args{"slug": "owl", "to_version": second}).want(args{"from_version": first, "additions": 1, "deletions": 0})

	s.fail("invalid_argument", "restore_version", args{"slug": "owl", "version_id": first, "confirm": false})
	s.fail("not_found", "restore_version", args{"slug": "other", "version_id": second, "confirm": true})
	s.fail("not_found", "get_diff", args{"slug": "owl", "from_version": "nonsense"})
	s.fail("not_found", "get_document", args{"slug": "owl", "version_id": "v999"})
	s.fail("not_found", "get_versions", args{"slug": "never"})
	l.wantOnly(files{"owl.md": "- b\n- c\n", "other.md": "x"})

	restored := s.restore("owl", first).want(args{"slug": "owl", "restored_to": first})
	l.wantFile("owl.md", "- a\n")
	s.versions("owl").want(args{"total": 4, "versions.0.version_id": restored.get("new_version_id")})
}

func TestDeleteCanBeUndone(t *testing.T) {
	t.Parallel()
	content := files{"birds/owl.md": "Hoot.\r\n", "other.md": "x"}
	l, s := serve(t, content)
	s.fail("invalid_argument", "delete_document", args{"slug": "birds/owl", "confirm": false})
	l.wantOnly(content)
	deletion := s.call("delete_document", args{"slug": "birds/owl", "confirm": true}).want(args{"deleted": true, "slug": "birds/owl"})
	l.wantOnly(files{"other.md": "x"})
	wantSlugs(t, s.listed(), "other")
	contains(t, s.fail("not_found", "get_document", args{"slug": "birds/owl"}), "mdbot_restore_version")
	s.versions("birds/owl").want(args{"total": 2, "versions.0.author": clientName})
	l.remove("birds")
	s.restore("birds/owl", deletion.str("version_id"))
	l.wantOnly(content)
	wantSlugs(t, s.found("hoot"), "birds/owl")
}

func TestChangesMadeWhileNoServerRanCanBeUndone(t *testing.T) {
	onLaptop(t, "times when nothing runs")
	t.Parallel()
	content := files{"edited.md": "Before.\n", "deleted.md": "Precious.\n"}
	l := newLibrary(t, content)
	l.run("index")
	l.write("edited.md", "After.\n")
	l.remove("deleted.md")
	s := l.serve()
	wantSlugs(t, s.listed(), "edited")
	for _, slug := range []string{"edited", "deleted"} {
		s.restore(slug, s.versions(slug).want(args{"total": 2, "versions.0.author": "external"}).str("versions.1.version_id"))
	}
	l.wantOnly(content)
}

// A crash of the system often leaves a file full of zeros.
func TestFileThatTurnedToJunkCanBeRestored(t *testing.T) {
	t.Parallel()
	l, s := serve(t, files{"owl.md": "Precious.\n"})
	version := s.versions("owl").str("versions.0.version_id")
	l.save("owl.md", strings.Repeat("\x00", 100))
	s.restore("owl", version)
	l.wantFile("owl.md", "Precious.\n")
}

func TestSavingThroughABackupFileIsNoDeletion(t *testing.T) {
	t.Parallel()
	l, s := serve(t, files{"owl.md": "Hoot.\n", "other.md": "x"})
	s.status()
	l.rename("owl.md", "owl.md~")
	l.write("owl.md", "Screech.\n")
	l.remove("owl.md~")
	s.awaitFound("screech", "owl")
	s.versions("owl").want(args{"versions.0.author": "external"})
	s.wantNoDeletion("owl")
	wantSlugs(t, s.listed(), "other", "owl")
}

func TestHistoryFollowsAMovedFolder(t *testing.T) {
	onLaptop(t, "a folder opened by its path")
	t.Parallel()
	l, s := serve(t, files{"owl.md": "one\n"})
	s.update("owl", args{"markdown": "two\n"})
	s.stop()
	former := l.dir
	l.dir += "-moved"
	must(t, os.Rename(former, l.dir))
	wantSlugs(t, l.serve().texts("owl"), "two\n", "one\n")
}

func TestHistoryIsReadableWithoutMDBot(t *testing.T) {
	onLaptop(t, "a state folder of the user's own")
	t.Parallel()
	l, s := serve(t, files{"owl.md": "one\n"})
	revision := s.update("owl", args{"markdown": "two\n"}).str("revision")
	s.stop()
	packed, err := os.ReadFile(l.statePath("history/texts.gz"))
	must(t, err)
	reader, err := gzip.NewReader(strings.NewReader(string(packed)))
	must(t, err)
	texts, err := io.ReadAll(reader)
	must(t, err)
	contains(t, string(texts), "=== "+revision+" w ", "\none\n", "\ntwo\n")
}
