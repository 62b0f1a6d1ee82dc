package tests

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
)

// Each topic is one dimension of the stand-in model.
var topics = [][]string{{"undo", "revert", "rollback"}, {"dinner", "soup", "simmer"}, {"insect", "bees", "hive"}}

// endpoint is an embeddings API whose model knows a few synonyms. It remembers the passages it was sent.
type endpoint struct {
	mu       sync.Mutex
	passages []string
	// refuse is a word that makes a request fail.
	refuse string
	// extra dimensions come before the topics, so that vectors of two settings do not agree.
	extra int
}

func (l *library) useEndpoint() *endpoint {
	e := &endpoint{}
	server := httptest.NewServer(e)
	l.t.Cleanup(server.Close)
	l.env = append(l.env, "MDBOT_MODEL_URL="+server.URL, "MDBOT_MODEL=topics", "MDBOT_MODEL_QUERY_PREFIX=query: ")
	return e
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var request struct{ Input []string }
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil || e.refuse != "" && strings.Contains(strings.Join(request.Input, " "), e.refuse) {
		http.Error(w, "refused", http.StatusForbidden)
		return
	}
	var data []args
	for _, text := range request.Input {
		vector := make([]float64, e.extra+len(topics)+1)
		vector[len(vector)-1] = 0.1
		for i, words := range topics {
			for _, word := range words {
				vector[e.extra+i] += float64(strings.Count(strings.ToLower(text), word))
			}
		}
		if data = append(data, args{"embedding": vector}); !strings.HasPrefix(text, "query: ") {
			e.passages = append(e.passages, text)
		}
	}
	_ = json.NewEncoder(w).Encode(args{"data": data})
}

// take returns the passages embedded since it was last called.
func (e *endpoint) take() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	passages := sorted(e.passages)
	e.passages = nil
	return passages
}

func (e *endpoint) set(refuse string, extra int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.refuse, e.extra = refuse, extra
}

func (s *server) awaitEmbedded() {
	s.t.Helper()
	eventually(s.t, "the library to be embedded", func() bool { return s.status().get("embedding.ready") == true })
}

func (s *server) foundBy(mode, query string) []string {
	s.t.Helper()
	return s.call("search", args{"query": query, "mode": mode}).column("results", "slug")
}
