package tests

import (
	"bytes"
	"cmp"
	"context"
	"hash/crc32"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// This file alone knows how a client reaches a server.

const (
	clientName = "test-agent"
	// The last version of MCP that has sessions.
	withSessions = "2025-11-25"
)

// server is a client's session with a running mdbot.
type server struct {
	t       *testing.T
	session *mcp.ClientSession
	process *os.Process
	killed  bool
	notices *notices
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

// tryServe may be called from any goroutine. In the stack, a test's name picks its way there.
func (l *library) tryServe(flags ...string) (*server, error) {
	if inStack {
		return l.inStack().dial(ways[crc32.ChecksumIEEE([]byte(l.t.Name()))%uint32(len(ways))], flags...)
	}
	return connectCommand(l.t, l.command(append([]string{"--stdio"}, flags...)...), "")
}

// way is how a client reaches a host.
type way struct{ name, route, version string }

var (
	sessionless   = way{"sessionless", "/mcp/", ""}
	streamable    = way{"streamable", "/mcp/", withSessions}
	olderSSE      = way{"sse", "/sse/", "2024-11-05"}
	bridged       = way{"bridge", "", ""}
	bridgedOlder  = way{"bridge with a session", "", withSessions}
	ways, bridges = []way{sessionless, streamable, olderSSE, bridged, bridgedOlder}, []way{bridged, bridgedOlder}
)

func eachWay(t *testing.T, all []way, test func(*testing.T, way)) {
	for _, w := range all {
		t.Run(w.name, func(t *testing.T) { test(t, w) })
	}
}

func (h hosted) connect(w way) *server {
	h.t.Helper()
	s, err := h.dial(w)
	must(h.t, err)
	return s
}

func (h hosted) as(token string) hosted {
	h.token = token
	return h
}

// in is the same library, reporting to a subtest.
func (h hosted) in(t *testing.T) hosted {
	h.library = h.library.in(t)
	return h
}

func (h hosted) dial(w way, flags ...string) (*server, error) {
	if w.route == "" {
		return connectCommand(h.t, h.host.remote(h.token, append([]string{"--stdio", "--library", h.name}, flags...)...), w.version)
	}
	query := url.Values{}
	for flag := range strings.SplitSeq(" "+strings.Join(flags, " "), " --") {
		if name, value, hasValue := strings.Cut(flag, " "); hasValue && name != "" {
			query.Set(strings.ReplaceAll(name, "-", "_"), value)
		} else if name != "" {
			query.Set(strings.ReplaceAll(name, "-", "_"), "true")
		}
	}
	return connectURL(h.t, w, h.host.url(0)+w.route+h.name+"?"+query.Encode(), h.balancer())
}

// balancer spreads requests over the stack's gateways. A laptop's share no secret, so each keeps its own sessions.
func (h hosted) balancer() *balancer {
	if inStack {
		return &balancer{token: h.token, gateways: h.host.urls[:]}
	}
	return &balancer{token: h.token, gateways: h.host.urls[:1]}
}

// balancer is a load balancer that knows nothing of sessions. It also adds the token.
type balancer struct {
	token     string
	gateways  []string
	turn      atomic.Int64
	transport http.RoundTripper
}

func (b *balancer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	_, request.URL.Host, _ = strings.Cut(b.gateways[int(b.turn.Add(1)-1)%len(b.gateways)], "://")
	request.Header.Set("Authorization", "Bearer "+b.token)
	return cmp.Or(b.transport, http.DefaultTransport).RoundTrip(request)
}

func connectURL(t *testing.T, w way, url string, carrier http.RoundTripper) (*server, error) {
	client := &http.Client{Transport: carrier}
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: client, MaxEventSize: -1}
	if w == olderSSE {
		transport = &mcp.SSEClientTransport{Endpoint: url, HTTPClient: client, MaxEventSize: -1}
	}
	s, err := connect(t, transport, w.version)
	if err == nil {
		t.Cleanup(func() { _ = s.session.Close() }) // the server may have gone first
	}
	return s, err
}

func connectCommand(t *testing.T, cmd *exec.Cmd, version string) (*server, error) {
	var log bytes.Buffer
	cmd.Stderr = &log
	s, err := connect(t, &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Minute, MaxLineLength: -1}, version)
	if err != nil {
		return nil, err
	}
	s.process = cmd.Process
	t.Cleanup(func() {
		if err := s.session.Close(); err != nil && !s.killed {
			t.Errorf("the server did not end cleanly: %v", err)
		}
		if t.Failed() && log.Len() > 0 {
			t.Logf("the server's log:\n%s", &log)
		}
	})
	return s, nil
}

func connect(t *testing.T, transport mcp.Transport, version string) (s *server, err error) {
	// The older transport's stream lasts as long as this context.
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	defer time.AfterFunc(patience, cancel).Stop()
	s = &server{t: t, notices: &notices{counts: map[string]int{}}}
	client := mcp.NewClient(&mcp.Implementation{Name: clientName, Version: "1"}, &mcp.ClientOptions{
		ResourceUpdatedHandler:     func(_ context.Context, r *mcp.ResourceUpdatedNotificationRequest) { s.notices.add(r.Params.URI) },
		ResourceListChangedHandler: func(context.Context, *mcp.ResourceListChangedRequest) { s.notices.add(theList) },
	})
	client.AddReceivingMiddleware(s.notices.countAcknowledgements)
	client.AddSendingMiddleware(holdToSpec(t))
	s.session, err = client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	return s, err
}

// What notices counts besides URIs.
const (
	theList      = "the list"
	acknowledged = "acknowledged "
)

type notices struct {
	mu     sync.Mutex
	counts map[string]int
}

func (n *notices) add(subject string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.counts[subject]++
}

func (n *notices) take(subject string) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	defer delete(n.counts, subject)
	return n.counts[subject]
}

func (n *notices) countAcknowledgements(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if params, ok := request.GetParams().(*mcp.SubscriptionsAcknowledgedParams); ok {
			for _, uri := range params.Notifications.ResourceSubscriptions {
				n.add(acknowledged + uri)
			}
		}
		return next(ctx, method, request)
	}
}

// subscribe returns once the server has taken each subscription.
func (s *server) subscribe(uris ...string) {
	s.t.Helper()
	for _, uri := range uris {
		must(s.t, s.session.Subscribe(s.t.Context(), &mcp.SubscribeParams{URI: uri}))
		if s.session.InitializeResult().ProtocolVersion > withSessions {
			s.awaitNotice(acknowledged + uri)
		}
	}
}

func (s *server) awaitNotice(subjects ...string) {
	s.t.Helper()
	for _, subject := range subjects {
		eventually(s.t, "a notice of "+subject, func() bool { return s.notices.take(subject) > 0 })
	}
}

// in is the same server, reporting to a subtest.
func (s *server) in(t *testing.T) *server {
	return &server{t: t, session: s.session, notices: s.notices}
}

// stop returns once the server has exited, or in the stack, once the client has left.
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
