//go:build linux

package main

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

// against lists the figures of all servers. A target is how many times mdbot's the best peer's should be.
var against = []struct {
	figure
	target float64
}{
	{startToList, 0}, {startToRead, 20}, {startToSearch, 20}, {firstIndex, 3}, {searchMedian, 5}, {searchP99, 5},
	{answered, 0}, {readMedian, 0}, {idleMemory, 4}, {idlePrivate, 0}, {indexMemory, 2},
}

// report prints one size as markdown. The first result is mdbot's.
func report(w workload, results []result, yardsticks figures) {
	own := results[0].figures
	fmt.Printf("\n### %s: %d documents\n\n", w.size, len(w.files))
	headings := []string{""}
	for _, r := range results {
		headings = append(headings, r.name)
	}
	printHeadings(append(headings, "Best peer ÷ mdbot", "Target")...)
	for _, row := range against {
		cells, best := []string{row.label}, math.Inf(1)
		for i, r := range results {
			cells = append(cells, r.cell(row.figure))
			if value, taken := r.figures[row.figure]; taken && i > 0 {
				best = min(best, value)
			}
		}
		ratio, outcome := "", ""
		if times := best / own[row.figure]; row.figure != answered && !math.IsInf(best, 1) {
			if ratio = fmt.Sprintf("%.1f", times); row.target > 0 {
				outcome = verdict(times >= row.target, fmt.Sprint(row.target))
			}
		}
		printRow(append(cells, ratio, outcome)...)
	}
	fmt.Println()
	for _, r := range results {
		if r.failure != nil && !errors.Is(r.failure, errTimeOut) {
			fmt.Printf("- %s failed: %s\n", r.name, strings.Join(strings.Fields(r.failure.Error()), " "))
		}
	}
	pings, allowed := own[readSection]/own[ping], 3*own[bareWrite]+5
	fmt.Printf("- %s; %s. Ratio %.1f, %s\n", own.phrase(readSection), own.phrase(ping), pings, verdict(pings <= 5, "at most 5"))
	fmt.Printf("- %s; %s. %s\n", own.phrase(editAndFind), own.phrase(bareWrite), verdict(own[editAndFind] <= allowed, fmt.Sprintf("At most %.2f ms", allowed)))
	fmt.Printf("- %s; %s\n", yardsticks.phrase(bareRead), yardsticks.phrase(ripgrep))
}

// unchanged allows for the noise between two measurements.
const unchanged = 1.25

func reportScaling(small, large figures) {
	fmt.Print("\n### Ten times the documents\n\n")
	printHeadings("", tenth, largest, "Ratio", "Target")
	for _, row := range []struct {
		figure
		most float64
	}{{firstIndex, 12}, {searchMedian, 3}, {searchP99, 3}, {startToRead, unchanged}, {startToSearch, unchanged}, {editAndFind, unchanged}} {
		ratio := large[row.figure] / small[row.figure]
		printRow(row.label, fmt.Sprintf(row.format, small[row.figure]), fmt.Sprintf(row.format, large[row.figure]),
			fmt.Sprintf("%.1f", ratio), verdict(ratio <= row.most, fmt.Sprint("at most ", row.most)))
	}
}

func (r result) cell(f figure) string {
	switch value, taken := r.figures[f]; {
	case taken:
		return fmt.Sprintf(f.format, value)
	case errors.Is(r.failure, errTimeOut):
		return errTimeOut.Error()
	}
	return "failed"
}

func (all figures) phrase(f figure) string { return f.label + ": " + fmt.Sprintf(f.format, all[f]) }

func verdict(met bool, target string) string {
	if met {
		return target + ": met"
	}
	return target + ": **missed**"
}

func printHeadings(cells ...string) {
	printRow(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
