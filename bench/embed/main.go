// Embed times mdbot's embedding beside Python's fastembed, on the same model file, chunks and cores. Both
// times include loading the model; mdbot's also includes starting, reading the notes and storing the
// vectors. It fails if mdbot is slower than fastembed at its best.
//
//	go run ./bench/embed [-mdbot bin/mdbot] -models DIR [-python PATH] FOLDER
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/mdbot/mdbot/bench/internal/mdbot"
	"github.com/mdbot/mdbot/bench/internal/model"
)

var (
	binary = mdbot.Flag()
	models = model.Flag()
	python = flag.String("python", "python3", "the `path` of a Python that has fastembed")
	count  = flag.Int("notes", 400, "how many notes to embed")
	rounds = flag.Int("rounds", 2, "how often to time each contender; its best time counts")
)

// contender is one way to embed all the notes.
type contender struct {
	name  string
	embed func() (time.Duration, error)
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() != 1 || *models == "" || *count < 1 || *rounds < 1 {
		log.Fatal("usage: embed -models DIR [flags] FOLDER, where FOLDER holds data/docs.tar.xz")
	}
	if err := run(flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(shared string) error {
	work, err := os.MkdirTemp("", "mdbot-embed")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	notes, err := cutNotes(shared, work, *count)
	if err != nil {
		return err
	}
	library := filepath.Join(work, "library")
	if err := writeNotes(notes, library); err != nil {
		return err
	}
	peer := fastembed{python: *python, cache: filepath.Join(work, "fastembed"), notes: notes}
	if err := models.FillFastembedCache(peer.cache); err != nil {
		return err
	}
	about, err := peer.describe()
	if err != nil {
		return err
	}
	contenders := append([]contender{mdbotContender(*binary, *models, library, work)}, peer.contenders()...)
	times, err := race(contenders, *rounds)
	if err != nil {
		return err
	}
	return report(len(notes), about, contenders, times)
}

// race returns each contender's best time. They take turns, so that a busy spell does not fall on one alone.
func race(contenders []contender, rounds int) ([]time.Duration, error) {
	best := make([]time.Duration, len(contenders))
	for round := range rounds {
		for i, c := range contenders {
			took, err := c.embed()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			log.Printf("%s: %.2f s", c.name, took.Seconds())
			if round == 0 || took < best[i] {
				best[i] = took
			}
		}
	}
	return best, nil
}
