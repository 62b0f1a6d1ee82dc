//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// measureYardsticks also brings the files into the system's cache, so that no server is the first to read them.
func measureYardsticks(w workload) (figures, error) {
	began := time.Now()
	for _, file := range w.files {
		if _, err := os.ReadFile(filepath.Join(w.library, file)); err != nil {
			return nil, err
		}
	}
	f := figures{bareRead: time.Since(began).Seconds()}
	var times []time.Duration
	for first := time.Now(); len(times) < len(w.queries) && time.Since(first) < enough; {
		command := exec.Command("rg", "--no-ignore", "--ignore-case", "--fixed-strings", "--files-with-matches", "--file=-", w.library)
		command.Stdin = strings.NewReader(strings.Join(strings.Fields(w.queries[len(times)]), "\n"))
		began := time.Now()
		if err := command.Run(); err != nil && command.ProcessState.ExitCode() != 1 { // 1 is no match
			return nil, fmt.Errorf("ripgrep: %w", err)
		}
		times = append(times, time.Since(began))
	}
	f[ripgrep] = median(times)
	return f, nil
}

func timeBareWrite(path string, text []byte) (time.Duration, error) {
	began := time.Now()
	file, err := os.Create(path + ".tmp")
	if err != nil {
		return 0, err
	}
	_, err = file.Write(text)
	err = errors.Join(err, file.Sync(), file.Close(), os.Rename(file.Name(), path))
	return time.Since(began), err
}
