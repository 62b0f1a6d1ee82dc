package library

import (
	"cmp"
	"context"
	"math"
	"path/filepath"

	"github.com/mdbot/mdbot/internal/fault"
	"github.com/mdbot/mdbot/internal/filelock"
	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
	"github.com/mdbot/mdbot/services/library/internal/catalog"
	"github.com/mdbot/mdbot/services/library/internal/history"
)

// Purges implements mdbotv1.PurgeServiceServer for one library.
type Purges struct {
	mdbotv1.UnimplementedPurgeServiceServer
	Of *Service
	// InPostgres says that the catalogue and the reviews are.
	InPostgres bool
	// Exiting is set in a command's process, which must not commit and push, as it exits, what it has only shown or failed to purge.
	Exiting *Git
}

// Purge implements mdbotv1.PurgeServiceServer. The catalogue's commit decides it. What comes before is done again
// by the same request, and what comes after follows from the catalogue alone, so any purge finishes it.
func (o Purges) Purge(ctx context.Context, req *mdbotv1.PurgeRequest) (reply *mdbotv1.PurgeResponse, err error) {
	s := o.Of
	if o.Exiting != nil {
		o.Exiting.holdsBack.Store(true)
		defer func() { o.Exiting.holdsBack.Store(err != nil || req.GetDryRun() || len(reply.GetKept()) > 0) }()
	}
	target, err := s.purgeTargetOf(ctx, req)
	if err != nil {
		return nil, err
	}
	// The texts are read before writers are locked out.
	plan, err := s.planPurge(ctx, target)
	if err != nil {
		return nil, err
	}
	if !req.GetDryRun() {
		if plan, err = s.purge(ctx, target, req.GetPlan()); err != nil {
			return nil, err
		}
		if err := cmp.Or(s.catalog.Scrub(ctx), s.reviews.Scrub(ctx), s.facts.Purge(ctx)); err != nil {
			return nil, err
		}
	}
	plan.reply.Elsewhere = plan.elsewhere(ctx, !req.GetDryRun(), o.InPostgres)
	return plan.reply, nil
}

func (s *Service) purge(ctx context.Context, target *purgeTarget, agreed string) (*purgePlan, error) {
	repository := s.repository()
	resume, err := repository.Store.Pause(ctx)
	if err != nil {
		return nil, err
	}
	defer resume()
	plan, err := s.erase(ctx, target, agreed)
	if err != nil {
		return nil, err
	}
	if err := repository.Prune(ctx); err != nil {
		plan.keep("The library's clone may hold it in commits that were dropped. %s. Mend that, and purge again.", fault.From(err).Cause)
	}
	return plan, nil
}

func (s *Service) erase(ctx context.Context, target *purgeTarget, agreed string) (*purgePlan, error) {
	// A restore stores texts before the versions that name them.
	release, err := filelock.Acquire(ctx, filepath.Join(s.ledger.LocksDir, "restore"))
	if err != nil {
		return nil, err
	}
	defer release()
	unlock, err := s.ledger.LockAll(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	shown, err := s.planPurge(ctx, target)
	if err != nil {
		return nil, err
	}
	if agreed != "" && agreed != shown.reply.GetPlan() {
		return nil, fault.New(fault.Conflict, "The library has changed since the purge was shown, so nothing was purged").Then("Run it again")
	}
	ctx, plan := context.WithoutCancel(ctx), shown
	if shown.doomedFile != "" {
		if err := s.deleteForPurge(ctx, shown.doomedFile); err != nil {
			return nil, err
		}
		if plan, err = s.planPurge(ctx, target); err != nil {
			return nil, err
		}
		plan.reply.Documents = shown.reply.GetDocuments()
	}
	if err := s.repository().Withhold(ctx, plan.inGit()); err != nil {
		plan.keep("Unpushed commits may hold it, and would be pushed. %s. Mend that, and purge again.", fault.From(err).Cause)
	}
	if err := s.reviews.Erase(ctx, plan.inReviews); err != nil {
		return nil, err
	}
	if err := s.catalog.Erase(ctx, plan.inCatalog); err != nil {
		return nil, err
	}
	s.ledger.Wakeups.Publish()
	return plan, cmp.Or(s.sweepHistory(ctx), s.ledger.RemoveLeftovers())
}

// deleteForPurge makes a deletion like any other, which git and subscribers hear of. Hold LockAll.
func (s *Service) deleteForPurge(ctx context.Context, file string) error {
	current, err := s.ledger.ReadAnything(file)
	if err != nil {
		return err
	}
	row, err := s.recordFound(ctx, file, current)
	if err != nil {
		return err
	}
	change, err := s.ledger.StageDeletion(ctx, row, noteBy(ctx, "Deleted"))
	if err == nil {
		err = s.folder.Remove(current.File)
	}
	if err != nil {
		return err
	}
	return s.ledger.Commit(ctx, catalog.Batch{}, change)
}

func (s *Service) sweepHistory(ctx context.Context) error {
	_, documents, histories, err := s.everything(ctx)
	if err != nil {
		return err
	}
	var records []history.Record
	for _, document := range documents {
		records = append(records, history.Records(document.Document, histories[document.ID])...)
	}
	if err := s.ledger.Archive.Sweep(records); err != nil {
		return fault.New(fault.Unavailable, "The history's files cannot be changed (%v)", err).Then("Make sure that MDBOT_HOME is writable and its disk has room")
	}
	return nil
}

// everything returns each known document, and its versions by its id.
func (s *Service) everything(ctx context.Context) (head catalog.Head, documents []catalog.Change, histories map[int64][]catalog.Version, err error) {
	if head, documents, err = s.catalog.Changes(ctx, 0, math.MaxInt32, math.MaxInt64, false); err == nil {
		histories, err = s.catalog.Histories(ctx)
	}
	return head, documents, histories, err
}
