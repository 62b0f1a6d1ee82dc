package tests

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFaultsEveryDatabaseIsDamaged(t *testing.T) {
	onLaptop(t, "SQLite files")
	t.Parallel()
	for name, harm := range harms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLibrary(t, files{"owl.md": "hoot\n", "gone.md": "precious\n", "still.md": "heron\n"})
			l.useEndpoint()
			useAll := func(s *server) {
				s.call("comment", args{"slug": "owl", "text": "Louder?"})
				s.call("publish", args{"slug": "owl"})
				s.call("query", args{"sql": "SELECT count(*) FROM documents"}).want(args{"rows.0.0": len(s.listed())})
				s.awaitEmbedded()
				equal(t, "the hits by meaning", len(s.foundBy("semantic", "heron")) > 0, true)
				l.run("token", "create", "--name", uniqueName("reader"), "--role", "reader")
			}
			s := l.serve()
			s.update("owl", args{"markdown": "screech\n"})
			s.call("delete_document", args{"slug": "gone", "confirm": true})
			useAll(s)
			history := s.versions("owl").get("versions")
			s.stop()

			state := l.statePath("")
			userData := map[string]bool{"catalog.db": true, "reviews.db": true, "publishing.db": true, "../../tokens.db": true, "search.db": false, "vectors.db": false, "facts.db": false}
			for database := range userData {
				file := filepath.Join(state, database)
				_, err := os.Stat(file)
				must(t, err)
				execSQL(t, file, "PRAGMA wal_checkpoint(TRUNCATE)")
				must(t, harm(file))
			}
			wantWorking((&library{t: t, dir: l.dir, home: l.home}).serve(), history) // without the model, which would add hits
			useAll(l.serve())
			for database, isKept := range userData {
				aside, err := filepath.Glob(filepath.Join(state, database+".damaged-*"))
				must(t, err)
				equal(t, database+" is set aside", len(aside) > 0, isKept && name != "deleted")
			}
		})
	}
}

func TestFaultsTheHistorysFilesAreDamaged(t *testing.T) {
	onLaptop(t, "a state folder of the user's own")
	t.Parallel()
	l, s := serve(t, files{"owl.md": "start\n"})
	for name, harm := range harms {
		before := noise(uint64(len(name)), 9000)
		first := s.update("owl", args{"markdown": noise(uint64(100+len(name)), 9000)}).str("version_id")
		last := s.update("owl", args{"markdown": before}).str("version_id")
		must(t, harm(l.statePath("history/texts.gz")))
		contains(t, s.fail("unavailable", "get_document", args{"slug": "owl", "version_id": first}), "damaged", "backup")
		// The text that the next write replaces is not lost with the others.
		next := s.update("owl", args{"append": "More."}).wantNoWarning().str("version_id")
		s.update("owl", args{"markdown": "Done.\n"})
		s.call("get_document", args{"slug": "owl", "version_id": last}).want(args{"markdown": before})
		s.call("get_document", args{"slug": "owl", "version_id": next}).want(args{"markdown": before + "\nMore.\n"})
	}
}
