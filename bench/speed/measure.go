//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mdbot/mdbot/bench/internal/stdio"
)

const (
	starts   = 5
	searches = 400
	reads    = 200
	// A slow server is asked less often: a measurement that can stop does so after this long.
	enough = 10 * time.Second
	// A server counts as idle once it has had no call for this long.
	quiet = 3 * time.Second
)

var errTimeOut = errors.New("time-out")

// result holds the figures that were taken before any failure.
type result struct {
	name    string
	figures figures
	failure error
}

// trial is one server's turn at one workload.
type trial struct {
	server
	workload
	home    string
	figures figures
	// running is the process of the moment, which leads a group of its own.
	running  atomic.Int64
	deadline time.Time
}

func measure(s server, w workload, limit time.Duration) result {
	t := &trial{server: s, workload: w, figures: figures{}}
	err := t.prepare()
	defer os.RemoveAll(filepath.Dir(t.home))
	t.deadline = time.Now().Add(limit)
	defer time.AfterFunc(limit, t.kill).Stop()
	for _, step := range []func() error{t.measureIndex, t.measureStarts, t.measureCalls} {
		if err == nil {
			err = step()
		}
	}
	if err != nil && time.Now().After(t.deadline) {
		err = errTimeOut
	}
	return result{s.name, t.figures, err}
}

func (t *trial) prepare() error {
	root := filepath.Join(t.work, t.name)
	t.home = filepath.Join(root, "home")
	err := os.MkdirAll(t.home, 0o700)
	if original := t.library; err == nil && t.rewritesFiles {
		t.library = filepath.Join(root, "library")
		err = os.CopyFS(t.library, os.DirFS(original))
	}
	syscall.Sync()
	return err
}

func (t *trial) kill() {
	if leader := t.running.Load(); leader != 0 {
		_ = syscall.Kill(-int(leader), syscall.SIGKILL) // it may have ended just now
	}
}

func inOwnGroup(command *exec.Cmd) *exec.Cmd {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	return command
}

func (t *trial) measureIndex() error {
	var output bytes.Buffer
	command := inOwnGroup(t.index(t.library, t.home))
	command.Stdout, command.Stderr = &output, &output
	began := time.Now()
	if err := command.Start(); err != nil {
		return err
	}
	t.running.Store(int64(command.Process.Pid))
	peak := watchPeak(command.Process.Pid)
	err := command.Wait()
	took, peakMB := time.Since(began), peak()
	if t.running.Store(0); err != nil {
		return fmt.Errorf("index: %w: %s", err, output.Bytes()[max(0, output.Len()-300):])
	}
	t.figures[firstIndex], t.figures[indexMemory] = took.Seconds(), peakMB
	return nil
}

// serving calls use with a new server, and the time at which its process was started.
func (t *trial) serving(use func(client *stdio.Client, began time.Time) error) error {
	began := time.Now()
	client, err := stdio.Start(inOwnGroup(t.serve(t.library, t.home)))
	if err != nil {
		return err
	}
	t.running.Store(int64(client.PID()))
	defer t.running.Store(0)
	defer client.Close()
	if time.Now().After(t.deadline) {
		return errTimeOut
	}
	return use(client, began)
}

// measureStarts times the way from a new process to its list of tools, and on to a read and a search.
func (t *trial) measureStarts() error {
	var listed, read, searched []time.Duration
	for first := time.Now(); len(listed) < starts && (len(listed) < 2 || time.Since(first) < enough); {
		err := t.serving(func(client *stdio.Client, began time.Time) error {
			_, listErr := client.Request("tools/list", map[string]any{})
			listed = append(listed, time.Since(began))
			_, readErr := client.Call(t.read(t.files[len(t.files)/2]), nil)
			read = append(read, time.Since(began))
			_, searchErr := t.search(client, t.queries[0])
			searched = append(searched, time.Since(began))
			return errors.Join(listErr, unlessRefused(readErr), searchErr)
		})
		if err != nil {
			return err
		}
	}
	t.figures[startToList], t.figures[startToRead], t.figures[startToSearch] = median(listed), median(read), median(searched)
	return nil
}

// unlessRefused lets a server pass that cannot read some file or query. The call is then not timed.
func unlessRefused(err error) error {
	if errors.Is(err, stdio.ErrRefused) {
		return nil
	}
	return err
}

func (t *trial) measureCalls() error {
	return t.serving(func(client *stdio.Client, _ time.Time) error {
		times, withResult, err := timeSearches(client, t.search, t.queries)
		if err != nil {
			return err
		}
		t.figures[searchMedian], t.figures[searchP99] = median(times), percentile(times, 99)
		t.figures[answered] = 100 * withResult
		if err := t.measureReads(client); err != nil {
			return err
		}
		time.Sleep(quiet)
		if t.figures[idleMemory] = largestMB(client.PID(), "VmRSS"); t.figures[idleMemory] == 0 {
			return errors.New("the server has ended")
		}
		if t.figures[idlePrivate] = largestMB(client.PID(), "RssAnon"); t.more != nil {
			return t.more(t, client)
		}
		return nil
	})
}

// timeSearches goes through the queries in whole rounds, and also returns the share that found something.
func timeSearches(
	client *stdio.Client, search func(*stdio.Client, string) (stdio.Found, error), queries []string,
) (times []time.Duration, withResult float64, err error) {
	// The first search waits for whatever a server does after it starts.
	if _, err := search(client, "welcome"); err != nil {
		return nil, 0, err
	}
	asked := 0
	for began := time.Now(); asked < searches && time.Since(began) < enough; asked += len(queries) {
		for _, query := range queries {
			found, err := search(client, query)
			if unlessRefused(err) != nil {
				return nil, 0, err
			}
			if err == nil {
				times = append(times, found.Took)
			}
			if len(found.Hits) > 0 {
				withResult++
			}
		}
	}
	if withResult == 0 {
		return nil, 0, errors.New("no search found anything")
	}
	return times, withResult / float64(asked), nil
}

func (t *trial) measureReads(client *stdio.Client) error {
	var times []time.Duration
	began := time.Now()
	for _, file := range t.spread(reads) {
		took, err := client.Call(t.read(file), nil)
		if unlessRefused(err) != nil {
			return err
		}
		if err == nil {
			times = append(times, took)
		}
		if time.Since(began) > enough {
			break
		}
	}
	if len(times) == 0 {
		return errors.New("every read was refused")
	}
	t.figures[readMedian] = median(times)
	return nil
}
