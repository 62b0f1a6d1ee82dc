package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"

	"github.com/mdbot/mdbot/bench/internal/model"
	"github.com/mdbot/mdbot/bench/internal/peers"
	"github.com/mdbot/mdbot/bench/internal/stdio"
)

// qmdServer has keyword search alone: qmd's other modes need GGUF models of its own.
func qmdServer(qmd peers.Qmd) server {
	index := func(w workspace) error {
		// qmd refuses to add a collection twice, and indexing afresh takes only seconds.
		if err := os.RemoveAll(w.home); err != nil {
			return err
		}
		if err := os.Mkdir(w.home, 0o700); err != nil {
			return err
		}
		_, err := output(qmd.Index(w.library, w.home))
		return err
	}
	serve := func(w workspace, _ string) (*stdio.Client, error) {
		return startChecked(qmd.Serve(w.library, w.home), func(client *stdio.Client) error {
			var status struct{ TotalDocuments int }
			_, err := client.Call(stdio.Call{Name: "status", Arguments: map[string]any{}}, &status)
			if err == nil && status.TotalDocuments != w.documents {
				err = fmt.Errorf("it indexed %d of %d documents", status.TotalDocuments, w.documents)
			}
			return err
		})
	}
	search := func(client *stdio.Client, question, _ string, limit int) (stdio.Found, error) {
		return qmd.Search(client, question, limit)
	}
	return server{peers.QmdName, []string{"keyword"}, index, serve, search}
}

// lender gives a Python peer mdbot's model, if there is one.
type lender struct {
	models model.Folder
	env    func(home string) []string
}

// modes keeps only the first, which is by words, if there is no model.
func (l lender) modes(all ...string) []string {
	if l.models == "" {
		return all[:1]
	}
	return all
}

func (l lender) lend(command *exec.Cmd, w workspace) *exec.Cmd {
	if l.models != "" {
		command.Env = append(command.Env, l.env(w.home)...)
	}
	return command
}

func (l lender) index(command *exec.Cmd, w workspace) error {
	if l.models != "" {
		if err := l.models.FillFastembedCache(peers.FastembedCache(w.home)); err != nil {
			return err
		}
	}
	_, err := output(l.lend(command, w))
	return err
}

func basicMemoryServer(peer peers.BasicMemory, models model.Folder) server {
	l := lender{models, peer.ModelEnv}
	index := func(w workspace) error {
		command := peer.Index(w.library, w.home)
		if models != "" {
			command.Args = append(command.Args, "--embeddings")
		}
		if err := l.index(command, w); err != nil {
			return err
		}
		printed, err := output(l.lend(peer.Command(w.library, w.home, "project", "info", "main", "--json"), w))
		if err != nil {
			return err
		}
		return checkBasicMemory(printed, w.documents, models != "")
	}
	serve := func(w workspace, _ string) (*stdio.Client, error) {
		return stdio.Start(l.lend(peer.Serve(w.library, w.home), w))
	}
	return server{peers.BasicMemoryName, l.modes("text", "vector", "hybrid"), index, serve, peer.Search}
}

func checkBasicMemory(projectInfo []byte, documents int, embedded bool) error {
	var info struct {
		Statistics struct {
			Documents int `json:"total_entities"`
		}
		Status struct {
			Documents int `json:"total_entities_with_chunks"`
			Chunks    int `json:"total_chunks"`
			Vectors   int `json:"total_embeddings"`
		} `json:"embedding_status"`
	}
	switch err := json.Unmarshal(projectInfo, &info); {
	case err != nil:
		return fmt.Errorf("project info: %w", err)
	case info.Statistics.Documents != documents:
		return fmt.Errorf("it indexed %d of %d documents", info.Statistics.Documents, documents)
	case embedded && (info.Status.Documents != documents || info.Status.Vectors != info.Status.Chunks):
		return fmt.Errorf("it embedded %d of %d documents and %d of %d chunks", info.Status.Documents, documents, info.Status.Vectors, info.Status.Chunks)
	}
	return nil
}

func vaultServer(peer peers.Vault, models model.Folder) server {
	l := lender{models, peer.ModelEnv}
	index := func(w workspace) error { return l.index(peer.Index(w.library, w.home), w) }
	serve := func(w workspace, mode string) (*stdio.Client, error) {
		command := l.lend(peer.Serve(w.library, w.home), w)
		if mode == "semantic" {
			// Its penalty on long documents harms this mode, while its hybrid mode does far worse without it.
			command.Env = append(command.Env, "MARKDOWN_VAULT_MCP_LENGTH_DOWNWEIGHT_ALPHA=0")
		}
		return startChecked(command, func(client *stdio.Client) error { return checkVault(client, w.documents, models != "") })
	}
	return server{peers.VaultName, l.modes("keyword", "semantic", "hybrid"), index, serve, peer.Search}
}

func checkVault(client *stdio.Client, documents int, withVectors bool) error {
	var indexed, embedded struct {
		Documents int `json:"document_count"`
		Chunks    int `json:"chunk_count"`
	}
	if _, err := client.Call(stdio.Call{Name: "stats", Arguments: map[string]any{"wait_for_pending_writes": true}}, &indexed); err != nil {
		return err
	}
	if indexed.Documents != documents {
		return fmt.Errorf("it indexed %d of %d documents", indexed.Documents, documents)
	}
	if !withVectors {
		return nil
	}
	_, err := client.Call(stdio.Call{Name: "embeddings_status", Arguments: map[string]any{}}, &embedded)
	if err == nil && embedded.Chunks != indexed.Chunks {
		err = fmt.Errorf("it embedded %d of %d chunks", embedded.Chunks, indexed.Chunks)
	}
	return err
}
