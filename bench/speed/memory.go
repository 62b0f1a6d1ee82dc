//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// evict has a program read from the disk at its next start, as an installed one is. Linux may keep a file that was
// just written in 2 MB pages, and counts each as resident once a byte of it is used.
func evict(program string) error {
	file, err := os.Open(program)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := file.Sync(); err != nil {
		return err
	}
	if err := unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED); err != nil {
		return err
	}
	return exec.Command(program, "--version").Run()
}

// largestMB is a field of /proc/PID/status, for the one of a process and its descendants that has most.
// So a peer is not charged for the launcher that starts it. It is 0 once they have ended.
func largestMB(pid int, field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, value, _ := strings.Cut(string(status), "\n"+field+":")
	var kilobytes float64
	_, _ = fmt.Sscan(value, &kilobytes)
	largest := kilobytes / 1024
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			if id, err := strconv.Atoi(child); err == nil {
				largest = max(largest, largestMB(id, field))
			}
		}
	}
	return largest
}

// watchPeak follows the high-water mark until the returned function is called. The mark that wait4 reports
// would not do, since it starts from this process's own.
func watchPeak(pid int) (stop func() (peakMB float64)) {
	peaks := make(chan float64)
	go func() {
		peak := 0.0
		for pause := 5 * time.Millisecond; ; pause = min(pause*11/10, 100*time.Millisecond) {
			select {
			case peaks <- peak:
				return
			case <-time.After(pause):
				peak = max(peak, largestMB(pid, "VmHWM"))
			}
		}
	}()
	return func() float64 { return <-peaks }
}
