package tests

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// appender adds numbered lines to a document until it is told to stop, through whatever fails.
type appender struct {
	slug string
	// acknowledged has the lines, by the revision that each led to.
	acknowledged map[string]string
	count        atomic.Int64
}

func (a *appender) run(ctx context.Context, notes hosted, name string) {
	var s *server
	for i := 0; ctx.Err() == nil; i++ {
		var r reply
		var err error
		line := fmt.Sprintf("- %s %d\n", name, i)
		if s == nil {
			s, err = notes.dial(sessionless)
		}
		if err == nil {
			r, err = s.send("update_document", args{"slug": a.slug, "append": line})
		}
		if err == nil && !r.failed {
			a.acknowledged[fmt.Sprint(r.get("revision"))] = line
			a.count.Add(1)
			if i%5 == 0 {
				_, err = s.send("search", args{"query": name, "mode": "hybrid"})
			}
		} else if code := r.get("error.code"); err == nil && code != "unavailable" {
			notes.t.Errorf("an outage gave: %s", r.text)
		}
		if err != nil {
			s = nil
		}
		time.Sleep(40 * time.Millisecond)
	}
}

func TestFaultsEachPartOfTheSuiteIsKilledUnderLoad(t *testing.T) {
	onStack(t)
	t.Parallel()
	random, l := seeded(t), newLibrary(t, files{"shared.md": "- start\n", "own.md": "- start\n"})
	l.useEndpoint()
	notes := l.inStack()
	running := notes.host.stack
	ctx, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	defer load.Wait()
	defer stop()
	appenders := map[string]*appender{}
	for name, slug := range map[string]string{"ash": "shared", "birch": "shared", "cedar": "own"} {
		a := &appender{slug: slug, acknowledged: map[string]string{}}
		appenders[name] = a
		load.Go(func() { a.run(ctx, notes, name) })
	}
	awaitWrites := func(when string) {
		for _, a := range appenders {
			before := a.count.Load()
			eventually(t, "writes "+when, func() bool { return a.count.Load() > before+1 })
		}
	}
	victims := []string{"library", "postgres"}
	if soaking {
		victims = []string{"gateway", "library", "search", "embedder", "publisher", "postgres", "redis", "meilisearch", "qdrant"}
	}
	awaitWrites("at first")
	for range shortOrSoak(1, 3) {
		random.Shuffle(len(victims), func(i, j int) { victims[i], victims[j] = victims[j], victims[i] })
		for _, victim := range victims {
			sleepUpTo(random, 200*time.Millisecond)
			must(t, running.Kill(victim))
			sleepUpTo(random, 500*time.Millisecond)
			// PostgreSQL refuses to start until the last of its former processes has noticed.
			eventually(t, victim+" to start", func() bool { return running.Stack.Start(ctx, victim) == nil })
			awaitWrites("after the kill of " + victim)
		}
	}
	stop()
	load.Wait()

	s := notes.connect(sessionless)
	eventually(t, "search to answer", func() bool { return !s.try("search", args{"query": "start"}).failed })
	l.wantAsRebuilt(s, "ash", "cedar")
	s.awaitEmbedded()
	readable, count := l.readableRevisions(s), 0
	for _, a := range appenders {
		text := l.read(a.slug + ".md")
		for revision, line := range a.acknowledged {
			if count++; strings.Count(text, line) != 1 || !readable[revision] {
				t.Errorf("%q is %d times in its file; in the history: %t", line, strings.Count(text, line), readable[revision])
			}
		}
	}
	t.Logf("%d acknowledged writes", count)
}
