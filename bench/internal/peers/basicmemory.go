package peers

import (
	"encoding/json"
	"fmt"
	"os/exec"

	"github.com/mdbot/mdbot/bench/internal/model"
	"github.com/mdbot/mdbot/bench/internal/stdio"
)

// BasicMemory is the path of basic-memory. It writes front matter into the files, so it needs a library of its own.
type BasicMemory string

// Command runs the program with no model at hand.
func (b BasicMemory) Command(library, home string, args ...string) *exec.Cmd {
	command := exec.Command(string(b), args...)
	command.Env = append(pythonEnv(home),
		"BASIC_MEMORY_HOME="+library,
		"BASIC_MEMORY_CONFIG_DIR=",
		"BASIC_MEMORY_NO_PROMOS=1",
		"BASIC_MEMORY_AUTO_UPDATE=false",
		// The index is whole before it is served, and must not change under the questions.
		"BASIC_MEMORY_INDEX_CHANGES=false",
	)
	return command
}

// ModelEnv has a command use the model in the home's FastembedCache.
func (BasicMemory) ModelEnv(home string) []string {
	return []string{
		"BASIC_MEMORY_SEMANTIC_EMBEDDING_MODEL=" + model.FastembedName,
		"BASIC_MEMORY_SEMANTIC_EMBEDDING_CACHE_DIR=" + FastembedCache(home),
		// The default of 0.55 suits its own model. This one's cosines are lower, so good hits would go.
		"BASIC_MEMORY_SEMANTIC_MIN_SIMILARITY=0",
	}
}

// Index is the command that brings the full-text index up to date.
func (b BasicMemory) Index(library, home string) *exec.Cmd {
	return b.Command(library, home, "reindex", "--search")
}

// Serve is the command that serves the index on standard input and output.
func (b BasicMemory) Serve(library, home string) *exec.Cmd { return b.Command(library, home, "mcp") }

// Search searches in the mode text, vector or hybrid.
func (BasicMemory) Search(client *stdio.Client, query, mode string, limit int) (stdio.Found, error) {
	var reply struct{ Result json.RawMessage }
	took, err := client.Call(stdio.Call{Name: "search_notes", Arguments: map[string]any{
		"query": query, "search_type": mode, "page_size": limit, "output_format": "json",
	}}, &reply)
	found := stdio.Found{Took: took}
	if err != nil {
		return found, err
	}
	// A failed search is answered with advice in place of results.
	if advice := ""; json.Unmarshal(reply.Result, &advice) == nil {
		return found, fmt.Errorf("%w: %s", stdio.ErrRefused, advice)
	}
	var page struct {
		Results []struct {
			File  string `json:"file_path"`
			Score float64
		}
	}
	err = json.Unmarshal(reply.Result, &page)
	for _, result := range page.Results {
		found.Hits = append(found.Hits, stdio.Hit(result))
	}
	return found, err
}

// Read is the call for a file, by its path within the library.
func (BasicMemory) Read(file string) stdio.Call {
	return stdio.Call{Name: "read_content", Arguments: map[string]any{"path": file}}
}
