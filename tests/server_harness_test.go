package tests

import (
	"bytes"
	"context"
	"os"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// This file alone knows how a server is started and reached.

const clientName = "test-agent"

// server is one running mdbot, and a client's session with it.
type server struct {
	t       *testing.T
	session *mcp.ClientSession
	process *os.Process
	killed  bool
}

// serve starts a server on a new library.
func serve(t *testing.T, content files, flags ...string) (*library, *server) {
	t.Helper()
	l := newLibrary(t, content)
	return l, l.serve(flags...)
}

func (l *library) serve(flags ...string) *server {
	l.t.Helper()
	s, err := l.tryServe(flags...)
	must(l.t, err)
	return s
}

// tryServe may be called from any goroutine.
func (l *library) tryServe(flags ...string) (*server, error) {
	var log bytes.Buffer
	cmd := l.command(append([]string{"--stdio"}, flags...)...)
	cmd.Stderr = &log
	ctx, cancel := context.WithTimeout(l.t.Context(), patience)
	defer cancel()
	client := mcp.NewClient(&mcp.Implementation{Name: clientName, Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Minute, MaxLineLength: -1}, nil)
	if err != nil {
		return nil, err
	}
	s := &server{t: l.t, session: session, process: cmd.Process}
	l.t.Cleanup(func() {
		if err := session.Close(); err != nil && !s.killed {
			l.t.Errorf("the server did not end cleanly: %v", err)
		}
		if l.t.Failed() && log.Len() > 0 {
			l.t.Logf("the server's log:\n%s", &log)
		}
	})
	return s, nil
}

// in is the same server, reporting to a subtest.
func (s *server) in(t *testing.T) *server { return &server{t: t, session: s.session} }

// stop returns once the server has exited.
func (s *server) stop() {
	s.t.Helper()
	must(s.t, s.session.Close())
}

// kill gives the server no chance to tidy up.
func (s *server) kill() {
	s.t.Helper()
	s.killed = true
	must(s.t, s.process.Kill())
	_ = s.session.Close() // it reports the signal
}
