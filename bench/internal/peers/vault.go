package peers

import (
	"os/exec"
	"path/filepath"

	"github.com/mdbot/mdbot/bench/internal/model"
	"github.com/mdbot/mdbot/bench/internal/stdio"
)

const vaultPrefix = "MARKDOWN_VAULT_MCP_"

// Vault is the path of markdown-vault-mcp.
type Vault string

func (v Vault) command(library, home, action string) *exec.Cmd {
	command := exec.Command(string(v), action)
	command.Env = append(pythonEnv(home),
		vaultPrefix+"SOURCE_DIR="+library,
		vaultPrefix+"INDEX_PATH="+filepath.Join(home, "index.db"),
		vaultPrefix+"STATE_PATH="+filepath.Join(home, "state.json"),
		vaultPrefix+"FILE_WATCHER=false",
	)
	return command
}

// ModelEnv has a command use the model in the home's FastembedCache.
func (Vault) ModelEnv(home string) []string {
	return []string{
		vaultPrefix + "EMBEDDINGS_PATH=" + filepath.Join(home, "vectors"),
		vaultPrefix + "EMBEDDING_PROVIDER=fastembed",
		vaultPrefix + "FASTEMBED_MODEL=" + model.FastembedName,
		vaultPrefix + "FASTEMBED_CACHE_DIR=" + FastembedCache(home),
		// Every chunk then carries its title, as mdbot's do.
		vaultPrefix + "EMBED_CONTEXT=true",
	}
}

// Index is the command that brings the index up to date.
func (v Vault) Index(library, home string) *exec.Cmd { return v.command(library, home, "index") }

// Serve is the command that serves the index on standard input and output.
func (v Vault) Serve(library, home string) *exec.Cmd { return v.command(library, home, "serve") }

// Search searches in the mode keyword, semantic or hybrid.
func (Vault) Search(client *stdio.Client, query, mode string, limit int) (stdio.Found, error) {
	var reply struct {
		Result []struct {
			File  string `json:"path"`
			Score float64
		}
	}
	took, err := client.Call(stdio.Call{Name: "search", Arguments: map[string]any{"query": query, "mode": mode, "limit": limit}}, &reply)
	found := stdio.Found{Took: took}
	for _, result := range reply.Result {
		found.Hits = append(found.Hits, stdio.Hit(result))
	}
	return found, err
}

// Read is the call for a file, by its path within the library.
func (Vault) Read(file string) stdio.Call {
	return stdio.Call{Name: "read", Arguments: map[string]any{"path": file}}
}
