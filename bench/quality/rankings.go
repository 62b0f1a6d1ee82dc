package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
)

// rankings is one mode's answers to a set's questions, as kept in SET/SERVER/rankings/MODE.json of the
// work folder. bench/rerank reads that file too.
type rankings struct {
	// Hits holds the documents, best first, by the question's id.
	Hits map[string][]hit `json:"hits"`
	// Refusals holds the errors by the question's id. Such a question has no hits.
	Refusals map[string]string `json:"refusals"`
}

type hit struct {
	ID    string  `json:"id"`
	Score float64 `json:"score"`
}

func (r rankings) write(path string) error {
	content, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}

func readRankings(path string) (rankings, error) {
	var r rankings
	content, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(content, &r); err != nil {
		return r, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// mean judges each ranking with a document counted once, at its best place.
func (r rankings) mean(questions []question) metrics {
	var all []metrics
	for _, question := range questions {
		var ids []string
		for _, hit := range r.Hits[question.id] {
			if !slices.Contains(ids, hit.ID) {
				ids = append(ids, hit.ID)
			}
		}
		all = append(all, measure(ids, question.grades))
	}
	return average(all)
}
