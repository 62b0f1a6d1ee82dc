package main

import (
	"errors"
	"log"
	"path/filepath"

	"github.com/mdbot/mdbot/bench/internal/stdio"
)

// evaluate sends each question as it stands, in each of the server's modes, and keeps the rankings.
func evaluate(s server, set set, w workspace) error {
	if err := w.prepare(set); err != nil {
		return err
	}
	log.Printf("%s: indexing the %d documents of %s", s.name, w.documents, set.name)
	client, err := s.start(w)
	if err != nil {
		return err
	}
	defer client.Close()
	for _, mode := range s.modes {
		log.Printf("%s: %d %s searches", s.name, len(set.questions), mode)
		r := rankings{Hits: map[string][]hit{}, Refusals: map[string]string{}}
		for _, question := range set.questions {
			switch hits, err := s.search(client, question.text, mode); {
			case errors.Is(err, stdio.ErrRefused) && s.name != mdbotName:
				r.Refusals[question.id] = err.Error()
			case err != nil:
				return err
			default:
				r.Hits[question.id] = hits
			}
		}
		if err := r.write(filepath.Join(w.rankings, mode+".json")); err != nil {
			return err
		}
	}
	return nil
}
