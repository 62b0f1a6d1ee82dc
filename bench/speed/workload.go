//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/mdbot/mdbot/bench/internal/corpus"
)

// sources are the real libraries.
type sources struct{ vault, docs string }

func unpack(shared, work string) (s sources, err error) {
	if s.vault, err = corpus.Unpack(shared, "vault", work); err == nil {
		s.docs, err = corpus.Unpack(shared, "docs", work)
	}
	return s, err
}

// workload is what each server is given.
type workload struct {
	size, library string
	files         []string
	queries       []string
	// work is where servers get their homes.
	work string
}

// A library of fewer documents than this is a sample of docs, and a larger one is made from both.
const mostSampled = 1000

func (s sources) workload(size, work string) (w workload, err error) {
	w = workload{size: size, library: filepath.Join(work, "library"), queries: docsQueries, work: work}
	switch count, _ := strconv.Atoi(size); {
	case size == "docs":
		err = os.CopyFS(w.library, os.DirFS(s.docs))
	case size == "vault":
		w.queries, err = vaultQueries, os.CopyFS(w.library, os.DirFS(s.vault))
	case count <= 0:
		err = fmt.Errorf("a size is vault, docs or a number of documents")
	case count < mostSampled:
		err = corpus.Sample(s.docs, w.library, count)
	default:
		w.queries, err = slices.Concat(docsQueries, vaultQueries), corpus.Multiply([]string{s.vault, s.docs}, w.library, count)
	}
	if err == nil {
		w.files, err = corpus.Files(w.library)
	}
	syscall.Sync() // or the first server would wait for these files to reach the disk
	return w, err
}

// spread returns count of the files, evenly apart. A small library's come more than once.
func (w workload) spread(count int) []string {
	files := make([]string, count)
	for i := range files {
		files[i] = w.files[i*max(1, len(w.files)/count)%len(w.files)]
	}
	return files
}
