package main

import (
	"fmt"
	"strings"
)

// rows is the report. A target is how many times smaller mdbot's figure should be than the first peer's.
var rows = []struct {
	label, format string
	value         func(figures) float64
	target        float64
}{
	{"Start to `tools/list`", "%.0f ms", func(f figures) float64 { return f.start }, 20},
	{"The same, on one document", "%.0f ms", func(f figures) float64 { return f.startTiny }, 20},
	{"First index", "%.1f s", func(f figures) float64 { return f.index / 1000 }, 2.5},
	{"Median search", "%.1f ms", func(f figures) float64 { return f.search }, 4},
	{"99th percentile search", "%.1f ms", func(f figures) float64 { return f.searchP99 }, 0},
	{"Median read", "%.2f ms", func(f figures) float64 { return f.read }, 3},
	{"Memory after searching", "%.0f MB", func(f figures) float64 { return f.memoryMB }, 4},
	{"Size of `tools/list`", "%.1f KB", func(f figures) float64 { return f.toolsListKB }, 0},
}

// report prints a markdown table. The first server is mdbot.
func report(servers []server, results []figures) {
	headings := []string{""}
	for _, s := range servers {
		headings = append(headings, s.name)
	}
	if len(servers) > 1 {
		headings = append(headings, servers[1].name+" ÷ mdbot", "Target")
	}
	printRow(headings)
	fmt.Println(strings.Repeat("|---", len(headings)) + "|")
	for _, row := range rows {
		cells := []string{row.label}
		for _, result := range results {
			cells = append(cells, fmt.Sprintf(row.format, row.value(result)))
		}
		if len(results) > 1 {
			ratio := row.value(results[1]) / row.value(results[0])
			cells = append(cells, fmt.Sprintf("%.1f", ratio), verdict(ratio, row.target))
		}
		printRow(cells)
	}
}

func verdict(ratio, target float64) string {
	switch {
	case target == 0:
		return ""
	case ratio >= target:
		return fmt.Sprintf("%g: met", target)
	}
	return fmt.Sprintf("%g: missed", target)
}

func printRow(cells []string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
