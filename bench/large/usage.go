package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// measurement is a cell of the table.
type measurement struct {
	name      string
	took, cpu time.Duration
	peakBytes int64
	refused   bool
}

func (m measurement) String() string {
	text := fmt.Sprintf("%d / %d / %d", m.took.Milliseconds(), m.cpu.Milliseconds(), m.peakBytes>>20)
	if m.refused {
		return "refused: " + text
	}
	return text
}

// usage is what a running process has taken so far. The threads' own counts are finer than the process's ticks.
func usage(pid int) (cpu time.Duration, peakBytes int64, err error) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid)) // the pattern is sound
	for _, thread := range threads {
		var nanoseconds int64
		if content, err := os.ReadFile(thread); err == nil { // or it has just ended
			_, _ = fmt.Sscan(string(content), &nanoseconds)
		}
		cpu += time.Duration(nanoseconds)
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(rest, &peakBytes)
	return cpu, peakBytes << 10, err
}
