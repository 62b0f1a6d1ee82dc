package library

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/mdbot/mdbot/internal/fault"
	"github.com/mdbot/mdbot/internal/filelock"
	"github.com/mdbot/mdbot/services/library/internal/catalog"
	"github.com/mdbot/mdbot/services/library/internal/history"
	"github.com/mdbot/mdbot/services/library/internal/review"
)

const (
	// Expiry writes the history's texts anew, so all servers together do it only this often.
	expiryInterval = 24 * time.Hour
	// A server leaves its first moments to its client.
	firstExpiryCheck, expiryCheck = time.Minute, time.Hour
)

// Retain has old texts expire: at each call of Scan, and daily in a process that stays. Call it before the service is used.
func (s *Service) Retain(days, versions int) (stop func()) {
	if s.ledger.Retention = (history.Retention{Days: days, Versions: versions}); s.ledger.Retention.KeepsAll() || s.oneShot {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for wait := firstExpiryCheck; ; wait = expiryCheck {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
			}
			if last, err := os.Stat(s.expiryStamp()); err == nil && time.Since(last.ModTime()).Abs() < expiryInterval {
				continue
			}
			if err := s.expire(ctx); err != nil && ctx.Err() == nil {
				slog.Warn("old versions have not expired", "cause", err)
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

func (s *Service) expiryStamp() string { return filepath.Join(s.ledger.LocksDir, "expired") }

func (s *Service) expire(ctx context.Context) error {
	if s.ledger.Retention.KeepsAll() {
		return nil
	}
	if _, err := s.catchUp(ctx); err != nil {
		return err
	}
	// A restore stores texts before the versions that name them.
	release, err := filelock.Acquire(ctx, filepath.Join(s.ledger.LocksDir, "restore"))
	if err != nil {
		return err
	}
	defer release()
	unlock, err := s.ledger.LockAll(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	due, err := s.dueToExpire(ctx, time.Now())
	if err != nil {
		return err
	}
	count, err := s.ledger.Archive.Expire(due)
	if err != nil {
		return fault.New(fault.Unavailable, "Old versions cannot be taken out of the history (%v)", err).
			Then("Make sure that MDBOT_HOME is writable, and that its disk has room for a copy of the texts that stay")
	}
	if count > 0 {
		slog.InfoContext(ctx, "the texts of old versions have expired", "count", count)
	}
	return os.WriteFile(s.expiryStamp(), []byte(time.Now().Format(time.RFC3339)), 0o600)
}

// dueToExpire returns the revisions that no version of any document has a reason to keep. Hold LockAll.
func (s *Service) dueToExpire(ctx context.Context, now time.Time) (due []string, err error) {
	head, _, histories, err := s.everything(ctx)
	if err != nil {
		return nil, err
	}
	kept, lastListed, err := s.underReview(ctx, head, now)
	if err != nil {
		return nil, err
	}
	isUnsent, err := s.repository().Store.Unsent(head)
	if err != nil {
		return nil, err
	}
	for _, versions := range histories {
		for i, v := range versions {
			due = append(due, v.Revision)
			if s.ledger.Retention.Keeps(versions, i, now) {
				kept[v.Revision] = true
			}
			if isUnsent(v) || v.ReviewID != "" && v.ID > lastListed {
				kept[v.Revision], kept[versions[max(i-1, 0)].Revision] = true, true
			}
		}
	}
	return slices.DeleteFunc(due, func(revision string) bool { return kept[revision] || revision == catalog.Purged }), nil
}

// underReview returns the revisions that open reviews, proposals and comments rest on, and the last version whose
// review has been listed.
func (s *Service) underReview(ctx context.Context, head catalog.Head, now time.Time) (revisions map[string]bool, lastListed int64, err error) {
	state, err := s.reviews.State(ctx)
	if err != nil {
		return nil, 0, err
	}
	if state.LogID == head.LogID {
		lastListed = state.LastVersion
	}
	reviews, threads, err := s.reviews.All(ctx)
	revisions = map[string]bool{}
	for _, r := range reviews {
		if slices.ContainsFunc(r.Parts, func(p review.Part) bool { return p.Waits() || p.OpenUntil > now.UnixMicro() }) {
			revisions[r.Before], revisions[r.After], revisions[r.Revision] = true, true, true
		}
	}
	for _, thread := range threads {
		if !thread.Resolved {
			revisions[thread.Revision], revisions[thread.FollowedTo] = true, true
		}
	}
	return revisions, lastListed, err
}
