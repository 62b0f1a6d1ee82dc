//go:build linux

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

// report takes the results of the same workload without a model.
func (m meaningRun) report(results []result, w workload) (err error) {
	m.library, m.home = w.library, filepath.Join(w.work, "meaning")
	if output, err := m.binary.Index(m.library, m.home).CombinedOutput(); err != nil {
		return fmt.Errorf("index: %w: %s", err, output)
	}
	busy, err := m.whileEmbedding()
	if err != nil {
		return err
	}
	hybrid, memoryMB, err := m.onceEmbedded()
	if err != nil {
		return err
	}
	fmt.Printf("- While the library is embedded, full text takes %.1f ms: %.2f times as long (target: 2 at most)\n", busy, busy/results[0].figures[searchMedian])
	fmt.Printf("- Hybrid search takes %.1f ms; the larger of its two processes holds %.0f MB\n", hybrid, memoryMB)
	for _, peer := range results[1:] {
		if keyword, taken := peer.figures[searchMedian]; taken {
			fmt.Printf("- %s's keyword search takes %.2f times as long as hybrid (target: over 1)\n", peer.name, keyword/hybrid)
		}
	}
	return nil
}

func (m meaningRun) serve() (*stdio.Client, error) {
	command := m.binary.Serve(m.library, m.home)
	command.Env = append(command.Env, m.models.Env())
	return stdio.Start(command)
}

// whileEmbedding searches for as long as it takes the embedding to be seen moving.
func (m meaningRun) whileEmbedding() (float64, error) {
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
			return median(times), nil
		}
		more, _, err := timeSearches(client, searchIn("fulltext"), docsQueries)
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

func (m meaningRun) onceEmbedded() (took, memoryMB float64, err error) {
	if err := m.embed(); err != nil {
		return 0, 0, err
	}
	client, err := m.serve()
	if err != nil {
		return 0, 0, err
	}
	defer client.Close()
	times, _, err := timeSearches(client, searchIn("hybrid"), docsQueries)
	if err != nil {
		return 0, 0, err
	}
	return median(times), largestMB(client.PID(), "VmRSS"), nil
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
