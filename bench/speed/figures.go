//go:build linux

package main

import (
	"slices"
	"time"
)

// figure is something that is measured. Its format has the unit; times are in milliseconds unless that says otherwise.
type figure struct{ label, format string }

var (
	startToList   = figure{"Start to `tools/list`", "%.0f ms"}
	startToRead   = figure{"Start to the first read", "%.0f ms"}
	startToSearch = figure{"Start to the first search", "%.0f ms"}
	firstIndex    = figure{"First index", "%.2f s"}
	searchMedian  = figure{"Search, median", "%.2f ms"}
	searchP99     = figure{"Search, 99th percentile", "%.2f ms"}
	answered      = figure{"Searches with a result", "%.0f%%"}
	readMedian    = figure{"Read a document", "%.2f ms"}
	idleMemory    = figure{"Memory when idle", "%.0f MB"}
	idlePrivate   = figure{"The same, without mapped files", "%.0f MB"}
	indexMemory   = figure{"Peak memory while indexing", "%.0f MB"}

	ping        = figure{"`ping`", "%.3f ms"}
	readSection = figure{"Read a section", "%.2f ms"}
	editAndFind = figure{"Durable edit, then found by search", "%.2f ms"}
	bareWrite   = figure{"A bare write, fsync and rename", "%.2f ms"}
	bareRead    = figure{"A bare read of all files", "%.2f s"}
	ripgrep     = figure{"ripgrep, median", "%.0f ms"}
)

type figures map[figure]float64

func percentile(times []time.Duration, percent int) float64 {
	return float64(slices.Sorted(slices.Values(times))[(len(times)-1)*percent/100]) / float64(time.Millisecond)
}

func median(times []time.Duration) float64 { return percentile(times, 50) }
