package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/mdbot/mdbot/bench/internal/mdbot"
	"github.com/mdbot/mdbot/bench/internal/model"
	"github.com/mdbot/mdbot/bench/internal/stdio"
)

// meaningRun measures the searches of a library with a model.
type meaningRun struct {
	binary mdbot.Binary
	models model.Folder
	// keptVectors, unless empty, is a file that carries the library's vectors from run to run.
	keptVectors   string
	library, home string
}

func (m meaningRun) report(servers []server, w workload) (err error) {
	if m.home, _, err = buildIndex(servers[0], w.library, w.work); err != nil {
		return err
	}
	m.library = w.library
	usual, err := medianSearch(servers[0], w.library, m.home)
	if err != nil {
		return err
	}
	busy, err := m.whileEmbedding(servers[0])
	if err != nil {
		return err
	}
	hybrid, memoryMB, err := m.onceEmbedded()
	if err != nil {
		return err
	}
	fmt.Printf("\nMedian search with a model:\n- full text takes %.1f ms, and %.1f ms while the library is embedded: %.2f times as long (target: 2 at most)\n",
		usual, busy, busy/usual)
	fmt.Printf("- hybrid takes %.1f ms; the larger of its two processes holds %.0f MB\n", hybrid, memoryMB)
	for _, peer := range servers[1:] {
		home, _, err := buildIndex(peer, w.library, w.work)
		if err != nil {
			return err
		}
		keyword, err := medianSearch(peer, w.library, home)
		if err != nil {
			return err
		}
		fmt.Printf("- %s's keyword search takes %.1f ms: %.2f times as long as hybrid (target: over 1)\n", peer.name, keyword, keyword/hybrid)
	}
	return nil
}

func medianSearch(s server, library, home string) (float64, error) {
	client, err := stdio.Start(s.serve(library, home))
	if err != nil {
		return 0, err
	}
	defer client.Close()
	times, err := measureSearches(s, client)
	if err != nil {
		return 0, err
	}
	return percentile(times, 50), nil
}

func (m meaningRun) serve() (*stdio.Client, error) {
	command := m.binary.Serve(m.library, m.home)
	command.Env = append(command.Env, m.models.Env())
	return stdio.Start(command)
}

// whileEmbedding searches for as long as it takes the embedding to be seen moving.
func (m meaningRun) whileEmbedding(s server) (median float64, err error) {
	client, err := m.serve()
	if err != nil {
		return 0, err
	}
	defer client.Close()
	var times []time.Duration
	for first := 0; ; {
		embedded, err := embeddedDocuments(client)
		switch {
		case err != nil:
			return 0, err
		case first == 0:
			first = embedded
			time.Sleep(200 * time.Millisecond)
			continue
		case embedded > first && len(times) > 0:
			return percentile(times, 50), nil
		}
		more, err := measureSearches(s, client)
		if err != nil {
			return 0, err
		}
		times = append(times, more...)
	}
}

// embeddedDocuments fails unless embedding is under way.
func embeddedDocuments(client *stdio.Client) (int, error) {
	raw, err := client.Request("resources/read", map[string]any{"uri": "mdbot://status"})
	var resource struct{ Contents [1]struct{ Text string } }
	var status struct {
		Embedding struct {
			Ready     bool
			Problem   string
			Documents int `json:"embedded_documents"`
		}
	}
	if err == nil {
		err = json.Unmarshal(raw, &resource)
	}
	if err == nil {
		err = json.Unmarshal([]byte(resource.Contents[0].Text), &status)
	}
	if err == nil && (status.Embedding.Ready || status.Embedding.Problem != "") {
		err = fmt.Errorf("embedding is not under way: %+v", status.Embedding)
	}
	return status.Embedding.Documents, err
}

func (m meaningRun) onceEmbedded() (median, memoryMB float64, err error) {
	if err := m.embed(); err != nil {
		return 0, 0, err
	}
	client, err := m.serve()
	if err != nil {
		return 0, 0, err
	}
	defer client.Close()
	times, err := measureSearches(server{search: func(query string) stdio.Call { return mdbot.Search(query, "hybrid") }}, client)
	var reply mdbot.SearchReply
	if err == nil {
		_, err = client.Call(mdbot.Search(queries[0], "hybrid"), &reply)
	}
	if err = errors.Join(err, reply.Complete("hybrid")); err != nil {
		return 0, 0, err
	}
	memoryMB, err = residentMB(client.PID())
	return percentile(times, 50), memoryMB, err
}

func (m meaningRun) embed() error {
	found, _ := filepath.Glob(filepath.Join(m.home, "libraries", "*", "vectors.db*"))
	if len(found) == 0 {
		return errors.New("the server left no vectors")
	}
	if kept, err := os.ReadFile(m.keptVectors); err == nil {
		for _, file := range found {
			err = errors.Join(err, os.Remove(file))
		}
		if err := errors.Join(err, os.WriteFile(found[0], kept, 0o600)); err != nil {
			return err
		}
	}
	command := m.binary.Embed(m.library, m.home, m.models)
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil || m.keptVectors == "" {
		return err
	}
	vectors, err := os.ReadFile(found[0])
	if err != nil {
		return err
	}
	return os.WriteFile(m.keptVectors, vectors, 0o600)
}
