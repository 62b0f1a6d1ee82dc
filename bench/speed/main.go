//go:build linux

// Speed measures mdbot beside its peers, over MCP on standard input and output, on libraries of several
// sizes. It reads memory from /proc, so it needs Linux. Times move from run to run: compare within one.
//
//	go run ./bench/speed [-mdbot bin/mdbot] [-qmd PATH] [-basic-memory PATH] [-markdown-vault-mcp PATH]
//		[-sizes 45,vault,docs,10000,100000] [-limit 10m] [-models DIR [-vectors FILE]] FOLDER
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/mdbot/mdbot/bench/internal/mdbot"
	"github.com/mdbot/mdbot/bench/internal/model"
	"github.com/mdbot/mdbot/bench/internal/peers"
)

// The tenth of the largest size is only there to show how mdbot scales, so no peer runs on it.
const (
	tenth   = "10000"
	largest = "100000"
)

var (
	binary   = mdbot.Flag()
	programs = peers.Flags()
	sizes    = flag.String("sizes", "45,vault,docs,"+tenth+","+largest, "the `libraries`: vault, docs, or a number of documents")
	limit    = flag.Duration("limit", 10*time.Minute, "the `time` that each server has for each size")
	models   = model.Flag()
	vectors  = flag.String("vectors", "", "a `file` that keeps the vectors of docs between runs with -models, which saves embedding it again")
)

func main() {
	log.SetFlags(log.Ltime)
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: speed [flags] FOLDER, where FOLDER holds data/docs.tar.xz and data/vault.tar.xz")
	}
	if err := run(flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(shared string) error {
	work, err := os.MkdirTemp("", "mdbot-speed")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := evict(string(*binary)); err != nil {
		return err
	}
	source, err := unpack(shared, work)
	if err != nil {
		return err
	}
	own := map[string]figures{}
	for size := range strings.SplitSeq(*sizes, ",") {
		if own[size], err = runSize(source, size, work); err != nil {
			return fmt.Errorf("%s: %w", size, err)
		}
	}
	if own[tenth] != nil && own[largest] != nil {
		reportScaling(own[tenth], own[largest])
	}
	return nil
}

// runSize prints the tables of one size, and returns mdbot's figures.
func runSize(source sources, size, parent string) (figures, error) {
	work, err := os.MkdirTemp(parent, size)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	w, err := source.workload(size, work)
	if err != nil {
		return nil, err
	}
	servers := chosenServers()
	if size == tenth {
		servers = servers[:1]
	}
	yardsticks, err := measureYardsticks(w)
	if err != nil {
		return nil, err
	}
	var results []result
	for _, s := range servers {
		log.Printf("%s: %s", size, s.name)
		r := measure(s, w, *limit)
		if r.failure != nil && len(results) == 0 {
			return nil, fmt.Errorf("%s: %w", s.name, r.failure)
		}
		results = append(results, r)
	}
	report(w, results, yardsticks)
	if size == "docs" && *models != "" {
		err = meaningRun{binary: *binary, models: *models, keptVectors: *vectors}.report(results, w)
	}
	return results[0].figures, err
}
