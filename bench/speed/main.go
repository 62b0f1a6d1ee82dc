// Speed measures mdbot beside its peers, over MCP on standard input and output, on the docs library of
// a folder. Times move from run to run, so compare within one.
//
//	go run ./bench/speed [-mdbot bin/mdbot] [-qmd PATH] [-models DIR [-vectors FILE]] FOLDER
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/mdbot/mdbot/bench/internal/corpus"
	"github.com/mdbot/mdbot/bench/internal/mdbot"
	"github.com/mdbot/mdbot/bench/internal/model"
	"github.com/mdbot/mdbot/bench/internal/qmd"
)

func main() {
	log.SetFlags(0)
	binary := mdbot.Flag()
	peer := qmd.Flag()
	models := model.Flag()
	vectors := flag.String("vectors", "", "a `file` that keeps the library's vectors between runs with -models, which saves embedding it again")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: speed [flags] FOLDER, where FOLDER holds data/docs.tar.xz")
	}
	servers := []server{mdbotServer(*binary)}
	if *peer != "" {
		servers = append(servers, qmdServer(*peer))
	}
	if err := run(servers, meaningRun{binary: *binary, models: *models, keptVectors: *vectors}, flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(servers []server, meaning meaningRun, shared string) error {
	work, err := os.MkdirTemp("", "mdbot-speed")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	w, err := newWorkload(shared, work)
	if err != nil {
		return err
	}
	results := make([]figures, len(servers))
	for i, s := range servers {
		if results[i], err = measure(s, w); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	report(servers, results)
	if err := reportFirstUse(servers[0], w); err != nil || meaning.models == "" {
		return err
	}
	return meaning.report(servers, w)
}

func newWorkload(shared, work string) (w workload, err error) {
	w.work, w.tinyLibrary = work, filepath.Join(work, "tiny")
	if err := os.Mkdir(w.tinyLibrary, 0o700); err != nil {
		return w, err
	}
	if err := os.WriteFile(filepath.Join(w.tinyLibrary, "hello.md"), []byte("# Hello\n"), 0o600); err != nil {
		return w, err
	}
	if w.library, err = corpus.Unpack(shared, "docs", work); err != nil {
		return w, err
	}
	w.files, err = corpus.Files(w.library)
	return w, err
}
