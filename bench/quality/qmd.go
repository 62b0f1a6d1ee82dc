package main

import (
	"fmt"
	"os"

	"github.com/mdbot/mdbot/bench/internal/qmd"
	"github.com/mdbot/mdbot/bench/internal/stdio"
)

// qmdServer has keyword search alone: qmd's other modes need GGUF models of its own.
func qmdServer(binary qmd.Binary) server {
	index := func(w workspace) error {
		// qmd refuses to add a collection twice, and indexing afresh takes only seconds.
		if err := os.RemoveAll(w.home); err != nil {
			return err
		}
		if err := os.Mkdir(w.home, 0o700); err != nil {
			return err
		}
		_, err := output(binary.Index(w.library, w.home))
		return err
	}
	serve := func(w workspace, _ string) (*stdio.Client, error) {
		return startChecked(binary.Serve(w.home), func(client *stdio.Client) error {
			var status struct{ TotalDocuments int }
			_, err := client.Call(stdio.Call{Name: "status", Arguments: map[string]any{}}, &status)
			if err == nil && status.TotalDocuments != w.documents {
				err = fmt.Errorf("it indexed %d of %d documents", status.TotalDocuments, w.documents)
			}
			return err
		})
	}
	return server{"qmd", []string{"keyword"}, index, serve, searchQmd}
}

func searchQmd(client *stdio.Client, question, _ string) ([]hit, error) {
	var reply struct {
		Results []struct {
			File  string
			Score float64
		}
	}
	_, err := client.Call(qmd.Search(question, limit), &reply)
	var hits []hit
	for _, result := range reply.Results {
		hits = append(hits, hit{documentID(result.File), result.Score})
	}
	return hits, err
}
