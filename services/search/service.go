// Package search is the service that follows a library's change log, indexes its documents and ranks them.
package search

import (
	"context"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/mdbot/mdbot/internal/events"
	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
	"github.com/mdbot/mdbot/services/search/internal/follow"
	"github.com/mdbot/mdbot/services/search/internal/fts5"
	"github.com/mdbot/mdbot/services/search/internal/index"
)

// Config is what the service needs from the rest of the system.
type Config struct {
	// StateDir holds the index. It need not exist yet, and other processes may share it.
	StateDir string
	Library  mdbotv1.LibraryServiceClient
	// Wakeups is published after each commit to the change log in this process.
	Wakeups events.Bus
}

// Service implements mdbotv1.SearchServiceServer for one library.
type Service struct {
	mdbotv1.UnimplementedSearchServiceServer

	library  mdbotv1.LibraryServiceClient
	index    index.TextIndex
	follower *follow.Follower
	// The subscription starts in New, so that no commit is missed before Run starts.
	wakeups     <-chan struct{}
	unsubscribe context.CancelFunc
	// patience is how long a search waits for the index, and how long a pattern may run.
	patience time.Duration
}

// New touches no file.
func New(config Config) *Service {
	textIndex := fts5.New(filepath.Join(config.StateDir, "search.db"))
	subscription, unsubscribe := context.WithCancel(context.Background())
	return &Service{
		library:     config.Library,
		index:       textIndex,
		follower:    follow.New(config.Library, textIndex, filepath.Join(config.StateDir, "locks", "search-follower")),
		wakeups:     config.Wakeups.Subscribe(subscription),
		unsubscribe: unsubscribe,
		patience:    2 * time.Second,
	}
}

// Run indexes changes as they are made, until ctx ends. It only saves searches the wait: each brings
// the index up to date by itself.
func (s *Service) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wakeups:
		}
		if err := s.follower.CatchUp(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("the search index lags behind the library", "cause", err)
		}
	}
}

// Close stops indexing and closes the index. What was not indexed yet is taken up by the next process.
func (s *Service) Close() error {
	s.unsubscribe()
	s.follower.Close()
	return s.index.Close()
}

// UpdateIndex implements mdbotv1.SearchServiceServer. It waits for the library's opening scan too.
func (s *Service) UpdateIndex(ctx context.Context, request *mdbotv1.UpdateIndexRequest) (*mdbotv1.UpdateIndexResponse, error) {
	if request.GetRebuild() {
		if err := s.follower.Rebuild(ctx); err != nil {
			return nil, err
		}
	}
	if _, err := s.awaitIndex(ctx); err != nil {
		return nil, err
	}
	return &mdbotv1.UpdateIndexResponse{}, nil
}

// GetIndexStatus implements mdbotv1.SearchServiceServer. It waits for nothing.
func (s *Service) GetIndexStatus(ctx context.Context, _ *mdbotv1.GetIndexStatusRequest) (*mdbotv1.GetIndexStatusResponse, error) {
	reply, err := s.library.GetHead(ctx, &mdbotv1.GetHeadRequest{})
	if err != nil {
		return nil, err
	}
	head := follow.CursorOf(reply.GetHead())
	status := &mdbotv1.GetIndexStatusResponse{PendingChanges: head.Seq}
	err = s.index.View(ctx, func(r index.Reader) error {
		status.Modes = []mdbotv1.SearchMode{mdbotv1.SearchMode_SEARCH_MODE_FULLTEXT, mdbotv1.SearchMode_SEARCH_MODE_REGEX}
		if cursor := r.Cursor(); cursor.Log == head.Log {
			status.IndexedDocuments, status.PendingChanges = int32(r.Size()), max(0, head.Seq-cursor.Seq)
		}
		return nil
	})
	if err != nil {
		status.Warnings = []string{describe("The search index cannot be read", err)}
	}
	if err == nil && status.GetPendingChanges() > 0 {
		// Without this, a status that is polled would stay behind after a restart until the next search.
		s.follower.Start()
	}
	return status, nil
}
