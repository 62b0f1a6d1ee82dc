// Package qmd says how the benchmarks run @tobilu/qmd and call its tools.
package qmd

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/mdbot/mdbot/bench/internal/stdio"
)

const collection = "docs"

// Binary is the absolute path of the program.
type Binary string

// Flag declares the command-line flag that names the binary.
func Flag() *Binary {
	return (*Binary)(flag.String("qmd", "", "the absolute `path` of qmd, which needs Node 22 first on PATH; without it qmd is left out"))
}

// Index is the command that indexes a library for the first time, with its state in home.
func (b Binary) Index(library, home string) *exec.Cmd {
	return b.command(home, "collection", "add", library, "--name", collection)
}

// Serve is the command that serves the index on standard input and output.
func (b Binary) Serve(home string) *exec.Cmd { return b.command(home, "mcp") }

func (b Binary) command(home string, args ...string) *exec.Cmd {
	command := exec.Command(string(b), args...)
	command.Dir = home
	command.Env = append(os.Environ(), "HOME="+home,
		"XDG_CACHE_HOME="+filepath.Join(home, "cache"), "XDG_CONFIG_HOME="+filepath.Join(home, "config"))
	return command
}

// Search is the call for a keyword search. Without reranking it loads no model.
func Search(query string, limit int) stdio.Call {
	return stdio.Call{Name: "query", Arguments: map[string]any{
		"searches": []any{map[string]any{"type": "lex", "query": query}}, "rerank": false, "limit": limit,
	}}
}

// Read is the call for a file, by its path within the library.
func Read(file string) stdio.Call {
	return stdio.Call{Name: "get", Arguments: map[string]any{"file": collection + "/" + file}}
}
