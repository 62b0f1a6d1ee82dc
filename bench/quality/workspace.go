package main

import (
	"os"
	"path/filepath"

	"github.com/mdbot/mdbot/bench/internal/corpus"
)

// workspace is what one server has of one set. Each has its own copy of the library, since
// basic-memory writes front matter into the files.
type workspace struct {
	library, home, rankings string
	// documents counts the files in the library, once it is prepared.
	documents int
}

func newWorkspace(work, set, server string) workspace {
	root := filepath.Join(work, set, server)
	return workspace{library: filepath.Join(root, "library"), home: filepath.Join(root, "home"), rankings: filepath.Join(root, "rankings")}
}

// prepare keeps the library and home of an earlier run, so that nothing is embedded twice, and drops
// its rankings.
func (w *workspace) prepare(s set) error {
	if err := os.RemoveAll(w.rankings); err != nil {
		return err
	}
	for _, folder := range []string{w.home, w.rankings} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
	}
	if _, err := os.Stat(w.library); err != nil {
		// Written aside, so that an interrupted run leaves no half library to be kept.
		draft := w.library + ".draft"
		if err := os.RemoveAll(draft); err != nil {
			return err
		}
		if err := writeLibrary(s.folder, draft); err != nil {
			return err
		}
		if err := os.Rename(draft, w.library); err != nil {
			return err
		}
	}
	files, err := corpus.Files(w.library)
	w.documents = len(files)
	return err
}
