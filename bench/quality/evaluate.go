package main

import (
	"errors"
	"log"
	"path/filepath"

	"github.com/mdbot/mdbot/bench/internal/stdio"
)

// evaluate keeps the rankings of each of the server's modes.
func evaluate(s server, set set, w workspace) error {
	if err := w.prepare(set); err != nil {
		return err
	}
	log.Printf("%s: indexing the %d documents of %s", s.name, w.documents, set.name)
	if err := s.index(w); err != nil {
		return err
	}
	for _, mode := range s.modes {
		log.Printf("%s: %d %s searches", s.name, len(set.questions), mode)
		r, err := ask(s, set.questions, w, mode)
		if err != nil {
			return err
		}
		if err := r.write(filepath.Join(w.rankings, mode+".json")); err != nil {
			return err
		}
	}
	return nil
}

// ask sends each question as it stands. A peer may refuse one; mdbot may not.
func ask(s server, questions []question, w workspace, mode string) (rankings, error) {
	r := rankings{Hits: map[string][]hit{}, Refusals: map[string]string{}}
	client, err := s.serve(w, mode)
	if err != nil {
		return r, err
	}
	defer client.Close()
	for _, question := range questions {
		switch found, err := s.search(client, question.text, mode, limit); {
		case errors.Is(err, stdio.ErrRefused) && !isOwn(s.name):
			r.Refusals[question.id] = err.Error()
		case err != nil:
			return r, err
		default:
			hits := make([]hit, len(found.Hits))
			for i, h := range found.Hits {
				hits[i] = hit{documentID(h.File), h.Score}
			}
			r.Hits[question.id] = hits
		}
	}
	return r, nil
}
