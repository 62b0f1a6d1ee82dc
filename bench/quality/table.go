package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// row is how one mode of one server did.
type row struct {
	server, mode string
	// means follows the order of the sets.
	means   []metrics
	refused int
}

func (r row) name() string { return r.server + " " + r.mode }

func (r row) meanNDCG() float64 { return average(r.means).ndcg }

// readRows judges every mode that has rankings for all the sets, and puts the best first.
func readRows(work string, sets []set) ([]row, error) {
	var rows []row
	for _, set := range sets {
		files, err := filepath.Glob(filepath.Join(newWorkspace(work, set.name, "*").rankings, "*.json"))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			ranked, err := readRankings(file)
			if err != nil {
				return nil, err
			}
			server, mode := filepath.Base(filepath.Dir(filepath.Dir(file))), strings.TrimSuffix(filepath.Base(file), ".json")
			i := findRow(rows, server, mode)
			if i < 0 {
				i, rows = len(rows), append(rows, row{server: server, mode: mode})
			}
			rows[i].means = append(rows[i].means, ranked.mean(set.questions))
			rows[i].refused += len(ranked.Refusals)
		}
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return len(r.means) < len(sets) })
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.meanNDCG(), a.meanNDCG()) })
	return rows, nil
}

func findRow(rows []row, server, mode string) int {
	return slices.IndexFunc(rows, func(r row) bool { return r.server == server && r.mode == mode })
}

func printTable(sets []set, rows []row, ran []server) {
	fmt.Print("| Server | Mode | Mean nDCG@10 |")
	for _, set := range sets {
		fmt.Printf(" %s (%d questions) nDCG@10 | MRR@10 | Recall@10 |", set.name, len(set.questions))
	}
	fmt.Printf(" Questions refused |\n|%s\n", strings.Repeat("---|", 4+3*len(sets)))
	for _, r := range rows {
		name := r.server
		if !slices.ContainsFunc(ran, func(s server) bool { return s.name == r.server }) {
			name += " (earlier run)"
		}
		fmt.Printf("| %s | %s | %.3f |", name, r.mode, r.meanNDCG())
		for _, m := range r.means {
			fmt.Printf(" %.3f | %.3f | %.3f |", m.ndcg, m.reciprocalRank, m.recall)
		}
		fmt.Printf(" %d |\n", r.refused)
	}
}
