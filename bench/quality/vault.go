package main

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/mdbot/mdbot/bench/internal/model"
	"github.com/mdbot/mdbot/bench/internal/stdio"
)

const vaultName = "markdown-vault-mcp"

func vaultServer(binary string, models model.Folder) server {
	index := func(w workspace) error {
		if err := models.FillFastembedCache(fastembedCache(w)); err != nil {
			return err
		}
		_, err := output(vaultCommand(binary, w, "index"))
		return err
	}
	serve := func(w workspace, mode string) (*stdio.Client, error) {
		command := vaultCommand(binary, w, "serve")
		if mode == "semantic" {
			// Its penalty on long documents harms this mode, while its hybrid mode does far worse without it.
			command.Env = append(command.Env, "MARKDOWN_VAULT_MCP_LENGTH_DOWNWEIGHT_ALPHA=0")
		}
		return startChecked(command, func(client *stdio.Client) error { return checkVault(client, w.documents) })
	}
	return server{vaultName, []string{"keyword", "semantic", "hybrid"}, index, serve, searchVault}
}

func vaultCommand(binary string, w workspace, action string) *exec.Cmd {
	command := exec.Command(binary, action)
	command.Env = pythonEnv(w)
	for name, value := range map[string]string{
		"SOURCE_DIR":          w.library,
		"INDEX_PATH":          filepath.Join(w.home, "index.db"),
		"STATE_PATH":          filepath.Join(w.home, "state.json"),
		"EMBEDDINGS_PATH":     filepath.Join(w.home, "vectors"),
		"EMBEDDING_PROVIDER":  "fastembed",
		"FASTEMBED_MODEL":     model.FastembedName,
		"FASTEMBED_CACHE_DIR": fastembedCache(w),
		"FILE_WATCHER":        "false",
		// Every chunk then carries its title, as mdbot's do.
		"EMBED_CONTEXT": "true",
	} {
		command.Env = append(command.Env, "MARKDOWN_VAULT_MCP_"+name+"="+value)
	}
	return command
}

func checkVault(client *stdio.Client, documents int) error {
	var indexed, embedded struct {
		Documents int `json:"document_count"`
		Chunks    int `json:"chunk_count"`
	}
	if _, err := client.Call(stdio.Call{Name: "stats", Arguments: map[string]any{"wait_for_pending_writes": true}}, &indexed); err != nil {
		return err
	}
	if _, err := client.Call(stdio.Call{Name: "embeddings_status", Arguments: map[string]any{}}, &embedded); err != nil {
		return err
	}
	if indexed.Documents != documents || embedded.Chunks != indexed.Chunks {
		return fmt.Errorf("it indexed %d of %d documents and embedded %d of %d chunks", indexed.Documents, documents, embedded.Chunks, indexed.Chunks)
	}
	return nil
}

func searchVault(client *stdio.Client, question, mode string) ([]hit, error) {
	var reply struct {
		Result []struct {
			Path  string
			Score float64
		}
	}
	_, err := client.Call(stdio.Call{Name: "search", Arguments: map[string]any{"query": question, "mode": mode, "limit": limit}}, &reply)
	var hits []hit
	for _, result := range reply.Result {
		hits = append(hits, hit{documentID(result.Path), result.Score})
	}
	return hits, err
}
