// Quality measures how well mdbot's search tool ranks, on each retrieval set in data/ir of a folder.
//
//	go run ./bench/quality [-mdbot bin/mdbot] [-mode fulltext] FOLDER
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/mdbot/mdbot/bench/internal/mdbot"
)

// baselines is the nDCG@10 of plain BM25: FTS5 with Porter stems, no stop words and titles doubled.
var baselines = map[string]float64{"cranfield": 0.384, "cisi": 0.377}

func main() {
	log.SetFlags(0)
	binary := mdbot.Flag()
	mode := flag.String("mode", "fulltext", "the search `mode`")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: quality [flags] FOLDER, where FOLDER holds data/ir")
	}
	if err := run(*binary, *mode, flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(binary mdbot.Binary, mode, shared string) error {
	corpora, err := filepath.Glob(filepath.Join(shared, "data", "ir", "*", corpusFile))
	if err != nil || len(corpora) == 0 {
		return fmt.Errorf("%s has no data/ir/*/%s", shared, corpusFile)
	}
	fmt.Println("| Set | Questions | nDCG@10 | MRR@10 | Recall@10 | Plain BM25's nDCG@10 |\n|---|---|---|---|---|---|")
	var misses error
	for _, corpus := range corpora {
		set := filepath.Dir(corpus)
		name := filepath.Base(set)
		all, err := evaluate(binary, mode, set)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		mean, baseline := average(all), "not run"
		if floor, known := baselines[name]; known {
			baseline = fmt.Sprintf("%.3f", floor)
			if mean.ndcg < floor {
				misses = errors.Join(misses, fmt.Errorf("%s is below plain BM25", name))
			}
		}
		fmt.Printf("| %s | %d | %.3f | %.3f | %.3f | %s |\n", name, len(all), mean.ndcg, mean.reciprocalRank, mean.recall, baseline)
	}
	return misses
}

// evaluate sends each question that has a relevant document, as it stands.
func evaluate(binary mdbot.Binary, mode, set string) ([]metrics, error) {
	questions, err := readQuestions(set)
	if err != nil {
		return nil, err
	}
	work, err := os.MkdirTemp("", "mdbot-quality")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	library := filepath.Join(work, "library")
	if err := writeLibrary(set, library); err != nil {
		return nil, err
	}
	client, err := binary.Open(library, work)
	if err != nil {
		return nil, err
	}
	defer client.Close()

	var all []metrics
	for _, question := range questions {
		var reply mdbot.SearchReply
		if _, err := client.Call(mdbot.Search(question.text, mode), &reply); err != nil {
			return nil, err
		}
		var ranking []string
		for _, result := range reply.Results {
			ranking = append(ranking, result.Slug)
		}
		all = append(all, measure(ranking, question.grades))
	}
	return all, nil
}
