// Package follow keeps a text index in step with a library's change log.
package follow

import (
	"context"
	"sync"
	"weak"

	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
	"github.com/mdbot/mdbot/services/search/internal/analysis"
	"github.com/mdbot/mdbot/services/search/internal/index"
)

// Follower catches up in rounds, one at a time. A round runs in the background, so a caller that stops
// waiting does not undo its work. Between rounds nothing runs.
type Follower struct {
	library  mdbotv1.LibraryServiceClient
	index    index.TextIndex
	lockPath string

	// lastAnalyzer lets rounds in quick succession share a warm cache, which an idle process gives back.
	lastAnalyzer weak.Pointer[analysis.Analyzer]

	// uncompacted is the size of the texts stored since the index was last compacted.
	uncompacted int

	mu sync.Mutex
	// next is the round that has been asked for and has not started.
	next *round
	// stopWorker is set while a goroutine works through the rounds.
	stopWorker context.CancelFunc
	worker     sync.WaitGroup
	closed     bool
}

type round struct {
	rebuild bool
	done    chan struct{}
	err     error
}

// New returns an idle follower. Those that share an index must share the lock file at lockPath.
func New(library mdbotv1.LibraryServiceClient, textIndex index.TextIndex, lockPath string) *Follower {
	return &Follower{library: library, index: textIndex, lockPath: lockPath}
}

// CatchUp returns once the index holds every change made before the call, or when ctx ends.
func (f *Follower) CatchUp(ctx context.Context) error { return f.request(false).wait(ctx) }

// Start is CatchUp without the wait.
func (f *Follower) Start() { f.request(false) }

// Rebuild is CatchUp from an empty index.
func (f *Follower) Rebuild(ctx context.Context) error { return f.request(true).wait(ctx) }

// Cursor is how far the index has come, through this process or another.
func (f *Follower) Cursor(ctx context.Context) (cursor index.Cursor, err error) {
	err = f.index.View(ctx, func(r index.Reader) error {
		cursor = r.Cursor()
		return nil
	})
	return cursor, err
}

// Close ends the round under way, and refuses more.
func (f *Follower) Close() {
	f.mu.Lock()
	f.closed = true
	if f.stopWorker != nil {
		f.stopWorker()
	}
	f.mu.Unlock()
	f.worker.Wait()
}

// request returns a round that has not started. The one under way may have read the log's head already.
func (f *Follower) request(rebuild bool) *round {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		refused := &round{done: make(chan struct{}), err: context.Canceled}
		close(refused.done)
		return refused
	}
	if f.next == nil {
		f.next = &round{done: make(chan struct{})}
	}
	f.next.rebuild = f.next.rebuild || rebuild
	if f.stopWorker == nil {
		ctx, stop := context.WithCancel(context.Background())
		f.stopWorker = stop
		f.worker.Go(func() { f.work(ctx) })
	}
	return f.next
}

func (f *Follower) work(ctx context.Context) {
	for r := f.takeRound(); r != nil; r = f.takeRound() {
		r.err = f.catchUp(ctx, r.rebuild)
		close(r.done)
	}
}

func (f *Follower) takeRound() *round {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := f.next
	f.next = nil
	if r == nil {
		f.stopWorker()
		f.stopWorker = nil
	}
	return r
}

func (f *Follower) analyzer() *analysis.Analyzer {
	analyzer := f.lastAnalyzer.Value()
	if analyzer == nil {
		analyzer = new(analysis.Analyzer)
		f.lastAnalyzer = weak.Make(analyzer)
	}
	return analyzer
}

func (r *round) wait(ctx context.Context) error {
	select {
	case <-r.done:
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	}
}
