package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/mdbot/mdbot/bench/internal/stdio"
)

const (
	starts       = 7
	searchRounds = 5
	reads        = 200
)

// figures are the results for one server. Times are in milliseconds.
type figures struct {
	start, startTiny, index float64
	search, searchP99, read float64
	memoryMB, toolsListKB   float64
}

// workload is what each server is given.
type workload struct {
	library, tinyLibrary string
	files                []string
	// work is where servers get their homes.
	work string
}

func measure(s server, w workload) (f figures, err error) {
	tinyHome, _, err := buildIndex(s, w.tinyLibrary, w.work)
	if err != nil {
		return f, err
	}
	if f.startTiny, _, err = measureStart(s, w.tinyLibrary, tinyHome); err != nil {
		return f, err
	}
	home, took, err := buildIndex(s, w.library, w.work)
	if err != nil {
		return f, err
	}
	f.index = milliseconds(took)
	if f.start, f.toolsListKB, err = measureStart(s, w.library, home); err != nil {
		return f, err
	}

	client, err := stdio.Start(s.serve(w.library, home))
	if err != nil {
		return f, err
	}
	defer client.Close()
	searches, err := measureSearches(s, client)
	if err != nil {
		return f, err
	}
	f.search, f.searchP99 = percentile(searches, 50), percentile(searches, 99)
	if f.memoryMB, err = residentMB(client.PID()); err != nil {
		return f, err
	}
	f.read, err = measureReads(s, client, w.files)
	return f, err
}

func buildIndex(s server, library, work string) (home string, took time.Duration, err error) {
	if home, err = os.MkdirTemp(work, s.name); err != nil {
		return "", 0, err
	}
	start := time.Now()
	if output, err := s.index(library, home).CombinedOutput(); err != nil {
		return "", 0, fmt.Errorf("index %s: %w: %s", library, err, output)
	}
	return home, time.Since(start), nil
}

// measureStart times the way from a new process to its list of tools.
func measureStart(s server, library, home string) (median, listKB float64, err error) {
	var times []time.Duration
	for range starts {
		start := time.Now()
		client, err := stdio.Start(s.serve(library, home))
		if err != nil {
			return 0, 0, err
		}
		list, err := client.Request("tools/list", map[string]any{})
		times, listKB = append(times, time.Since(start)), float64(len(list))/1000
		client.Close()
		if err != nil {
			return 0, 0, err
		}
	}
	return percentile(times, 50), listKB, nil
}

func measureSearches(s server, client *stdio.Client) ([]time.Duration, error) {
	// The first search waits for whatever a server does after it starts.
	if _, err := client.Call(s.search("welcome"), nil); err != nil {
		return nil, err
	}
	var times []time.Duration
	for _, query := range slices.Repeat(queries, searchRounds) {
		took, err := client.Call(s.search(query), nil)
		if err != nil {
			return nil, err
		}
		times = append(times, took)
	}
	return times, nil
}

func measureReads(s server, client *stdio.Client, files []string) (median float64, err error) {
	var times []time.Duration
	for i := range reads {
		took, err := client.Call(s.read(files[i*len(files)/reads]), nil)
		if err != nil {
			return 0, err
		}
		times = append(times, took)
	}
	return percentile(times, 50), nil
}

// residentMB is the memory of the largest of a process and its children. A peer is not charged for
// the launcher that starts it.
func residentMB(pid int) (float64, error) {
	table, err := exec.Command("ps", "-A", "-o", "pid=,ppid=,rss=").Output()
	if err != nil {
		return 0, fmt.Errorf("ps: %w", err)
	}
	largest := 0
	for row := range strings.Lines(string(table)) {
		var process, parent, kilobytes int
		if _, err := fmt.Sscan(row, &process, &parent, &kilobytes); err == nil && (process == pid || parent == pid) {
			largest = max(largest, kilobytes)
		}
	}
	if largest == 0 {
		return 0, errors.New("ps does not list the server")
	}
	return float64(largest) / 1024, nil
}

func percentile(times []time.Duration, percent int) float64 {
	return milliseconds(slices.Sorted(slices.Values(times))[(len(times)-1)*percent/100])
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
