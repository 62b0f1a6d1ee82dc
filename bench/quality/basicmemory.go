package main

import (
	"encoding/json"
	"fmt"
	"os/exec"

	"github.com/mdbot/mdbot/bench/internal/model"
	"github.com/mdbot/mdbot/bench/internal/stdio"
)

const basicMemoryName = "basic-memory"

func basicMemoryServer(binary string, models model.Folder) server {
	index := func(w workspace) error {
		if err := models.FillFastembedCache(fastembedCache(w)); err != nil {
			return err
		}
		if _, err := output(basicMemoryCommand(binary, w, "reindex")); err != nil {
			return err
		}
		return checkBasicMemory(binary, w)
	}
	serve := func(w workspace, _ string) (*stdio.Client, error) {
		return stdio.Start(basicMemoryCommand(binary, w, "mcp"))
	}
	return server{basicMemoryName, []string{"text", "vector", "hybrid"}, index, serve, searchBasicMemory}
}

func basicMemoryCommand(binary string, w workspace, args ...string) *exec.Cmd {
	command := exec.Command(binary, args...)
	command.Env = append(pythonEnv(w),
		"BASIC_MEMORY_HOME="+w.library,
		"BASIC_MEMORY_CONFIG_DIR=",
		"BASIC_MEMORY_NO_PROMOS=1",
		"BASIC_MEMORY_AUTO_UPDATE=false",
		// The index is whole before it is served, and must not change under the questions.
		"BASIC_MEMORY_INDEX_CHANGES=false",
		"BASIC_MEMORY_SEMANTIC_EMBEDDING_MODEL="+model.FastembedName,
		"BASIC_MEMORY_SEMANTIC_EMBEDDING_CACHE_DIR="+fastembedCache(w),
		// The default of 0.55 suits its own model. This one's cosines are lower, so good hits would go.
		"BASIC_MEMORY_SEMANTIC_MIN_SIMILARITY=0",
	)
	return command
}

func checkBasicMemory(binary string, w workspace) error {
	printed, err := output(basicMemoryCommand(binary, w, "project", "info", "main", "--json"))
	if err != nil {
		return err
	}
	var info struct {
		Status struct {
			Documents int `json:"total_entities_with_chunks"`
			Chunks    int `json:"total_chunks"`
			Vectors   int `json:"total_embeddings"`
		} `json:"embedding_status"`
	}
	if err := json.Unmarshal(printed, &info); err != nil {
		return fmt.Errorf("project info: %w", err)
	}
	if s := info.Status; s.Documents != w.documents || s.Vectors != s.Chunks {
		return fmt.Errorf("it embedded %d of %d documents and %d of %d chunks", s.Documents, w.documents, s.Vectors, s.Chunks)
	}
	return nil
}

func searchBasicMemory(client *stdio.Client, question, mode string) ([]hit, error) {
	var reply struct{ Result json.RawMessage }
	_, err := client.Call(stdio.Call{Name: "search_notes", Arguments: map[string]any{
		"query": question, "search_type": mode, "page_size": limit, "output_format": "json",
	}}, &reply)
	if err != nil {
		return nil, err
	}
	// A failed search is answered with advice in place of results.
	if advice := ""; json.Unmarshal(reply.Result, &advice) == nil {
		return nil, fmt.Errorf("%w: %s", stdio.ErrRefused, advice)
	}
	var page struct {
		Results []struct {
			File  string `json:"file_path"`
			Score float64
		}
	}
	err = json.Unmarshal(reply.Result, &page)
	var hits []hit
	for _, result := range page.Results {
		hits = append(hits, hit{documentID(result.File), result.Score})
	}
	return hits, err
}
