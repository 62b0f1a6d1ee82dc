package tests

import (
	"database/sql"
	"os"
	"strings"
	"testing"

	_ "modernc.org/sqlite"
)

var junk = strings.Repeat("junk", 1024)

// harms are the ways in which a file is damaged.
var harms = map[string]func(file string) error{
	"deleted":     os.Remove,
	"overwritten": func(file string) error { return os.WriteFile(file, []byte(junk), 0o600) },
	"cut short":   func(file string) error { return os.Truncate(file, 5000) },
	"spoilt past its first page": func(file string) error {
		content, err := os.ReadFile(file)
		for at := len(junk); at < len(content); at += len(junk) {
			copy(content[at:], junk)
		}
		if err != nil {
			return err
		}
		return os.WriteFile(file, content, 0o600)
	},
}

func TestHistoryAndSearchSurviveALostDatabase(t *testing.T) {
	onLaptop(t, "SQLite files")
	t.Parallel()
	for _, database := range []string{"search.db", "catalog.db"} {
		for name, harm := range harms {
			t.Run(database+" "+name, func(t *testing.T) {
				t.Parallel()
				l, s := serveWithHistory(t)
				history := s.versions("owl").get("versions")
				s.stop()
				execSQL(t, l.statePath(database), "PRAGMA wal_checkpoint(TRUNCATE)")
				must(t, harm(l.statePath(database)))
				s = l.serve()
				wantWorking(s, history)
			})
		}
		t.Run(database+" deleted under a running server", func(t *testing.T) {
			t.Parallel()
			l, s := serveWithHistory(t)
			history := s.versions("owl").get("versions")
			must(t, os.Remove(l.statePath(database)))
			wantWorking(s, history)
		})
	}
}

// SQLite notices no damage within a value, and the catalogue has the only copy of a text that never changed.
func TestTheFileStandsInForADamagedCopyInTheCatalogue(t *testing.T) {
	onLaptop(t, "SQLite files")
	t.Parallel()
	l := newLibrary(t, files{"edited.md": "One.\n", "deleted.md": "Two.\n", "moved.md": "Three.\n", "read.md": "Four.\n", "mended.md": "Five.\n"})
	l.run("index")
	execSQL(t, l.statePath("catalog.db"), "UPDATE texts SET packed = substr(packed, 1, 14)")
	s := l.serve()
	s.update("edited", args{"markdown": "Other.\n"})
	s.call("delete_document", args{"slug": "deleted", "confirm": true})
	s.call("move_document", args{"slug": "moved", "new_slug": "elsewhere"})
	s.update("elsewhere", args{"markdown": "Other.\n"})
	equal(t, "the edited texts", s.texts("edited"), []string{"Other.\n", "One.\n"})
	equal(t, "the deleted texts", s.texts("deleted"), []string{"Two.\n", "Two.\n"})
	equal(t, "the moved texts", s.texts("elsewhere"), []string{"Other.\n", "Three.\n", "Three.\n"})
	equal(t, "the unchanged text", s.texts("read"), []string{"Four.\n"})

	l.run("index", "--rebuild")
	l.save("mended.md", "Other.\n")
	equal(t, "the texts after a rebuild", s.texts("mended"), []string{"Other.\n", "Five.\n"})
}

func serveWithHistory(t *testing.T) (*library, *server) {
	t.Helper()
	l, s := serve(t, files{"owl.md": "hoot\n", "gone.md": "precious\n", "still.md": "heron\n"})
	s.update("owl", args{"markdown": "screech\n"})
	s.call("delete_document", args{"slug": "gone", "confirm": true})
	s.status()
	return l, s
}

func wantWorking(s *server, history any) {
	s.t.Helper()
	wantSlugs(s.t, s.listed(), "owl", "still")
	wantSlugs(s.t, s.found("screech"), "owl")
	wantSlugs(s.t, s.found("heron"), "still")
	s.versions("owl").want(args{"versions": history})
	wantSlugs(s.t, s.texts("owl"), "screech\n", "hoot\n")
	s.restore("gone", s.versions("gone").str("versions.1.version_id"))
	wantSlugs(s.t, s.found("precious"), "gone")
}

func execSQL(t *testing.T, file, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite", file)
	must(t, err)
	_, err = db.ExecContext(t.Context(), statement)
	must(t, err)
	must(t, db.Close())
}

func TestCatalogueOfANewerFormatIsRefusedAndUnchanged(t *testing.T) {
	onLaptop(t, "SQLite files")
	t.Parallel()
	l := newLibrary(t, files{"garden.md": garden})
	l.run("index")
	catalogue := l.statePath("catalog.db")
	execSQL(t, catalogue, "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)")
	before, err := os.ReadFile(catalogue)
	must(t, err)
	s := l.serve()
	contains(t, s.fail("unavailable", "list_documents", nil), "Upgrade")
	s.fail("unavailable", "update_document", args{"slug": "garden", "append": "x"})
	s.stop()
	if output, err := l.command("index", "--rebuild").CombinedOutput(); err == nil {
		t.Errorf("a rebuild was not refused: %s", output)
	}
	after, err := os.ReadFile(catalogue)
	must(t, err)
	equal(t, "the catalogue", after, before)
	l.wantOnly(files{"garden.md": garden})
}

func TestFolderThatVanishesIsNotForgotten(t *testing.T) {
	t.Parallel()
	for name, leavesMountPoint := range map[string]bool{"gone": false, "an empty mount point": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l, s := serve(t, files{"owl.md": "Hoot.\n", "sub/heron.md": "Wade.\n"})
			s.status()
			must(t, os.Rename(l.dir, l.dir+"-away"))
			if leavesMountPoint {
				must(t, os.Mkdir(l.dir, 0o755))
				l.run("index")
			}
			s.call("list_documents", nil).wantWarning(l.dir)
			s.resource("mdbot://status").str("warnings.0")
			s.fail("unavailable", "get_document", args{"slug": "owl"})
			s.fail("unavailable", "create_document", args{"title": "New", "markdown": "x"})

			l.remove(".")
			must(t, os.Rename(l.dir+"-away", l.dir))
			l.save("sub/back.md", "Returned.\n")
			s.awaitListed("owl", "sub/back", "sub/heron")
			wantSlugs(t, s.texts("owl"), "Hoot.\n")
		})
	}
}
