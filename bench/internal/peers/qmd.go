package peers

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/mdbot/mdbot/bench/internal/stdio"
)

const collection = "docs"

// Qmd is the path of @tobilu/qmd.
type Qmd string

// Index is the command that indexes a library for the first time.
func (q Qmd) Index(library, home string) *exec.Cmd {
	return q.command(home, "collection", "add", library, "--name", collection)
}

// Serve is the command that serves the index on standard input and output.
func (q Qmd) Serve(_, home string) *exec.Cmd { return q.command(home, "mcp") }

func (q Qmd) command(home string, args ...string) *exec.Cmd {
	command := exec.Command(string(q), args...)
	command.Dir = home
	command.Env = append(os.Environ(), "HOME="+home,
		"XDG_CACHE_HOME="+filepath.Join(home, "cache"), "XDG_CONFIG_HOME="+filepath.Join(home, "config"))
	return command
}

// Search is a keyword search. Without reranking it loads no model.
func (Qmd) Search(client *stdio.Client, query string, limit int) (stdio.Found, error) {
	var reply struct {
		Results []struct {
			File  string
			Score float64
		}
	}
	took, err := client.Call(stdio.Call{Name: "query", Arguments: map[string]any{
		"searches": []any{map[string]any{"type": "lex", "query": query}}, "rerank": false, "limit": limit,
	}}, &reply)
	found := stdio.Found{Took: took}
	for _, result := range reply.Results {
		found.Hits = append(found.Hits, stdio.Hit(result))
	}
	return found, err
}

// Read is the call for a file, by its path within the library.
func (Qmd) Read(file string) stdio.Call {
	return stdio.Call{Name: "get", Arguments: map[string]any{"file": collection + "/" + file}}
}
