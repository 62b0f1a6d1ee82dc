package search

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/mdbot/mdbot/internal/fault"
	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
	"github.com/mdbot/mdbot/services/search/internal/follow"
	"github.com/mdbot/mdbot/services/search/internal/index"
)

// Behind by more changes than this, the vectors cannot catch up while a search waits.
const hopelessBacklog = 100

// meaning is the vector half of one search.
type meaning struct {
	model follow.Model
	// vector waits for the query's embedding, which is made while the words are ranked.
	vector func() ([]float32, error)
	// state is that of the vector index once the search has waited for it.
	state index.VectorState
	// lag is set if the vectors are behind the library.
	lag string
}

// prepareMeaning returns nil, and perhaps a warning, if the search is to go by words alone.
func (s *Service) prepareMeaning(ctx, waiting context.Context, mode mdbotv1.SearchMode, text string) (_ *meaning, warning string, err error) {
	isDefault := mode == mdbotv1.SearchMode_SEARCH_MODE_UNSPECIFIED
	model, err := s.vectors.Model(ctx)
	if err != nil && isDefault {
		return nil, "", nil // most libraries have no model, and mdbot://status tells of a damaged one
	} else if err != nil {
		return nil, "", err
	}
	m := &meaning{model: model}
	if m.state, err = s.vectorState(ctx, model); err != nil {
		return nil, "", err
	}
	if isDefault && !m.state.Complete {
		s.embedInBackground()
		return nil, "These results are from full text alone until the library is embedded; `mdbot index --embed` does that now.", nil
	}
	if text == "" {
		return nil, "", nil // operators alone have no meaning to look for
	}
	m.vector = sync.OnceValues(func() ([]float32, error) { return s.embedQuery(ctx, model, text) })
	go func() { _, _ = m.vector() }()
	return m, "", s.awaitVectors(ctx, waiting, m)
}

// vectorState is empty if the index is another model's.
func (s *Service) vectorState(ctx context.Context, model follow.Model) (index.VectorState, error) {
	state, err := s.vectorIndex.State(ctx)
	if state.Model != model.Key {
		return index.VectorState{}, err
	}
	return state, err
}

// embedInBackground does nothing in a process that is about to exit.
func (s *Service) embedInBackground() {
	if s.resident.Load() {
		s.vectors.Start()
	}
}

func (s *Service) embedQuery(ctx context.Context, model follow.Model, text string) ([]float32, error) {
	reply, err := s.embedder.Embed(ctx, &mdbotv1.EmbedRequest{Texts: []string{text}, Purpose: mdbotv1.Purpose_PURPOSE_QUERY})
	if err != nil {
		return nil, err
	}
	if follow.KeyOf(reply.GetModelId()) != model.Key {
		return nil, errModelChanged()
	}
	return reply.GetVectors()[0].GetValues(), nil
}

func errModelChanged() error {
	return fault.New(fault.Unavailable, "The model has changed, so the library must be embedded again").
		Then("Search again shortly, or run `mdbot index --embed`")
}

// backlog counts the changes up to head that the vectors lack.
func backlog(state index.VectorState, head index.Cursor) int64 {
	if state.Cursor.Log != head.Log {
		return head.Seq
	}
	return max(0, head.Seq-state.Cursor.Seq)
}

func (s *Service) awaitVectors(ctx, waiting context.Context, m *meaning) error {
	head, err := s.awaitIndex(waiting)
	if err != nil || backlog(m.state, head) == 0 && m.state.Complete {
		return nil // the search itself reports a text index that lags
	}
	if backlog(m.state, head) <= hopelessBacklog {
		_ = s.vectors.CatchUp(waiting, false) // what matters is how far it got
	} else {
		s.embedInBackground()
	}
	if m.state, err = s.vectorState(ctx, m.model); err != nil || backlog(m.state, head) == 0 {
		return err
	}
	m.lag = fmt.Sprintf("Search by meaning covers %d documents so far, with %d changes still to embed; `mdbot index --embed` does that now.",
		m.state.Documents, backlog(m.state, head))
	if problem := s.vectors.Problem(); problem != nil {
		m.lag += " " + describe("Embedding has stopped", problem)
	}
	return nil
}

// meaningError is a failure of the vector half, without which a hybrid search can go on.
type meaningError struct{ error }

func (e meaningError) Unwrap() error { return e.error }

func (s *Service) nearest(ctx context.Context, m *meaning, r index.Reader, among []index.ID, k int) ([]index.Neighbour, error) {
	vector, err := m.vector()
	if err != nil {
		return nil, meaningError{err}
	}
	if m.state.Cursor.Log != r.Cursor().Log {
		return nil, nil // its ids name other documents
	}
	neighbours, err := s.vectorIndex.Nearest(ctx, m.model.Key, vector, among, k)
	if errors.Is(err, index.ErrOtherLength) {
		s.vectors.StartOver()
	}
	if errors.Is(err, index.ErrOtherLength) || errors.Is(err, index.ErrOtherModel) {
		err = errModelChanged()
	}
	if err != nil {
		// Its text alone goes on, lest the text index take the other file's damage for its own.
		failure := fault.From(err)
		return nil, meaningError{fault.New(fault.Unavailable, "%s", failure.Cause).Then("%s", failure.Next)}
	}
	return neighbours, nil
}
