// Quality measures how well mdbot and its peers rank, through their MCP search tools, on each retrieval
// set in a folder or in its data/ir. It fails if mdbot misses a target.
//
//	go run ./bench/quality [-mdbot bin/mdbot] [-models DIR] [-stores] [-split] [-qmd PATH] [-basic-memory PATH]
//		[-markdown-vault-mcp PATH] [-work DIR] [-only NAME,...] FOLDER
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mdbot/mdbot/bench/internal/mdbot"
	"github.com/mdbot/mdbot/bench/internal/model"
	"github.com/mdbot/mdbot/bench/internal/peers"
)

var (
	mdbotBinary = mdbot.Flag()
	models      = model.Flag()
	withStores  = flag.Bool("stores", false, "also run mdbot on the Meilisearch and Qdrant of compose.yaml, as "+suiteName)
	withSplit   = flag.Bool("split", false, "also run mdbot on each set as two unequal libraries in one connection")
	programs    = peers.Flags()
	keptWork    = flag.String("work", "", "a `folder` that keeps libraries, indexes and rankings between runs; the report covers all rankings in it")
	only        = flag.String("only", "", "run only the servers with these `names`, separated by commas")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: quality [flags] FOLDER, where FOLDER or its data/ir holds the retrieval sets")
	}
	if err := run(flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(folder string) (err error) {
	sets, err := readSets(folder)
	if err != nil {
		return err
	}
	work := *keptWork
	if work == "" {
		if work, err = os.MkdirTemp("", "mdbot-quality"); err != nil {
			return err
		}
		defer os.RemoveAll(work)
	}
	if work, err = filepath.Abs(work); err != nil {
		return err
	}
	var settings []string
	if *withStores {
		var stop func() error
		if settings, stop, err = startStores(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, stop()) }()
	}
	servers, err := chosenServers(settings)
	if err != nil {
		return err
	}
	for _, s := range servers {
		for _, set := range sets {
			if err := evaluate(s, set, newWorkspace(work, set.name, s.name)); err != nil {
				return fmt.Errorf("%s on %s: %w", s.name, set.name, err)
			}
		}
	}
	rows, err := readRows(work, sets)
	if err != nil {
		return err
	}
	printTable(sets, rows, servers)
	return printVerdicts(judge(sets, rows))
}

func chosenServers(storeSettings []string) ([]server, error) {
	given := []server{mdbotServer(*mdbotBinary, *models, false)}
	if *withSplit {
		given = append(given, mdbotServer(*mdbotBinary, *models, true))
	}
	if storeSettings != nil {
		given = append(given, suiteServer(*mdbotBinary, *models, false, storeSettings))
	}
	if storeSettings != nil && *withSplit {
		given = append(given, suiteServer(*mdbotBinary, *models, true, storeSettings))
	}
	if programs.Qmd != "" {
		given = append(given, qmdServer(programs.Qmd))
	}
	if programs.BasicMemory != "" {
		given = append(given, basicMemoryServer(programs.BasicMemory, *models))
	}
	if programs.Vault != "" {
		given = append(given, vaultServer(programs.Vault, *models))
	}
	if *only == "" {
		return given, nil
	}
	var chosen []server
	for _, name := range strings.Split(*only, ",") {
		i := slices.IndexFunc(given, func(s server) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("-only: %q is not mdbot or a server that another flag adds", name)
		}
		chosen = append(chosen, given[i])
	}
	return chosen, nil
}
