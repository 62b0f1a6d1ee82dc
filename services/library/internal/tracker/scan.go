package tracker

import (
	"context"
	"log/slog"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mdbot/mdbot/internal/fault"
	"github.com/mdbot/mdbot/internal/filelock"
	"github.com/mdbot/mdbot/services/library/internal/catalog"
	"github.com/mdbot/mdbot/services/library/internal/folder"
)

// A batch is committed under its documents' locks, so these bound how long a write can wait for a scan.
const (
	batchFiles = 128
	batchBytes = 2 << 20
	maxReaders = 4
)

// scan walks the whole folder and reads the files whose stamps changed, or all if reparse is set.
// Processes take turns, so those that start together read each file once between them.
func (t *Tracker) scan(ctx context.Context, reparse bool, onFolder func(dir string)) error {
	release, err := filelock.Acquire(ctx, filepath.Join(t.ledger.LocksDir, "scan"))
	if err != nil {
		return fault.New(fault.Unavailable, "The library could not be scanned (%v)", err).
			Then("Make sure that MDBOT_HOME is writable and its disk has room")
	}
	defer release()
	if t.ledger.Folder.Check() == nil {
		if err := t.ledger.Settle(ctx); err != nil {
			return err
		}
	}
	if err := t.ledger.MendJournal(ctx); err != nil && ctx.Err() == nil {
		slog.Warn("the history's journal may lack a version until a later scan", "cause", err)
	}
	found, err := t.survey(ctx, reparse, onFolder)
	if err != nil && !fault.Is(err, fault.Unavailable) {
		return err
	}
	if away, awayErr := t.holdIfAway(ctx); away || awayErr != nil {
		return awayErr
	} else if err != nil {
		return err
	}
	if err := t.followRenames(ctx, found.unlisted, slices.Concat(found.changed...)); err != nil {
		return err
	}
	t.scanned.Store(0)
	t.toScan.Store(int64(found.changedFiles))
	missing, err := t.lookAtAll(ctx, pass{listed: true, reparse: reparse}, found.changed)
	if err != nil {
		return err
	}
	unlisted, err := t.lookAtAll(ctx, pass{}, batchesOf(found.unlisted))
	if err != nil {
		return err
	}
	if err := t.ledger.Commit(ctx, found.problems); err != nil {
		return err
	}
	return t.confirmMissing(ctx, append(missing, unlisted...))
}

// findings are the differences between the folder and the catalogue.
type findings struct {
	changed      [][]string
	changedFiles int
	lastBytes    int64
	// unlisted documents are in the catalogue, and the walk did not come by them.
	unlisted []string
	problems catalog.Batch
}

func (f *findings) addChanged(path string, size int64) {
	if last := len(f.changed) - 1; last < 0 || len(f.changed[last]) == batchFiles || f.lastBytes+size > batchBytes {
		f.changed, f.lastBytes = append(f.changed, nil), 0
	}
	last := &f.changed[len(f.changed)-1]
	*last = append(*last, path)
	f.changedFiles++
	f.lastBytes += size
}

func (t *Tracker) survey(ctx context.Context, reparse bool, onFolder func(dir string)) (*findings, error) {
	stamps := map[string]string{}
	err := t.ledger.Catalog.Stamps(ctx, func(path, stamp string, state catalog.State) {
		if state != catalog.Deleted {
			stamps[path] = stamp
		}
	})
	if err != nil {
		return nil, err
	}
	problems, err := t.problems(ctx)
	if err != nil {
		return nil, err
	}
	found := &findings{}
	err = t.ledger.Folder.Walk(ctx, folder.Visitor{
		Folder: onFolder,
		Document: func(path, stamp string, size int64) {
			known := stamps[path]
			if problem, troubled := problems[path]; troubled {
				known = problem.Stamp
			}
			if reparse || stamp == "" || stamp != known {
				found.addChanged(path, size)
			}
			delete(stamps, path)
			delete(problems, path)
		},
		Skipped: func(path string, why error) {
			if problem := newProblem(path, why, ""); problem != problems[path] {
				found.problems.Problems = append(found.problems.Problems, problem)
			}
			delete(problems, path)
		},
	})
	for path := range stamps {
		found.unlisted = append(found.unlisted, path)
	}
	for path := range problems {
		if _, isDocument := stamps[path]; !isDocument {
			found.problems.Solved = append(found.problems.Solved, path)
		}
	}
	return found, err
}

func batchesOf(paths []string) [][]string { return slices.Collect(slices.Chunk(paths, batchFiles)) }

// lookAtAll overlaps the reading of some batches with the commit of another.
func (t *Tracker) lookAtAll(ctx context.Context, how pass, batches [][]string) (missing []string, err error) {
	var mu sync.Mutex
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	for _, batch := range batches {
		readers.Go(func() error {
			gone, err := t.look(ctx, how, batch)
			if how.listed {
				t.scanned.Add(int64(len(batch)))
			}
			mu.Lock()
			defer mu.Unlock()
			missing = append(missing, gone...)
			return err
		})
	}
	err = readers.Wait()
	return missing, err
}
