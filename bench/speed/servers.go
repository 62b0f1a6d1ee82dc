package main

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/mdbot/mdbot/bench/internal/mdbot"
	"github.com/mdbot/mdbot/bench/internal/stdio"
)

// server says how to drive one program. Its commands keep all their state in home.
type server struct {
	name         string
	index, serve func(library, home string) *exec.Cmd
	search       func(query string) stdio.Call
	// read takes a file's path within the library.
	read func(file string) stdio.Call
}

func mdbotServer(binary mdbot.Binary) server {
	return server{
		name:   "mdbot",
		index:  binary.Index,
		serve:  binary.Serve,
		search: func(query string) stdio.Call { return mdbot.Search(query, "fulltext") },
		read: func(file string) stdio.Call {
			return stdio.Call{Name: "mdbot_get_document", Arguments: map[string]any{"slug": file}}
		},
	}
}

// qmdServer drives @tobilu/qmd. A keyword search without reranking loads no model.
func qmdServer(binary string) server {
	command := func(home string, args ...string) *exec.Cmd {
		command := exec.Command(binary, args...)
		command.Dir = home
		command.Env = append(os.Environ(), "HOME="+home,
			"XDG_CACHE_HOME="+filepath.Join(home, "cache"), "XDG_CONFIG_HOME="+filepath.Join(home, "config"))
		return command
	}
	return server{
		name: "qmd",
		index: func(library, home string) *exec.Cmd {
			return command(home, "collection", "add", library, "--name", "docs")
		},
		serve: func(_, home string) *exec.Cmd { return command(home, "mcp") },
		search: func(query string) stdio.Call {
			return stdio.Call{Name: "query", Arguments: map[string]any{
				"searches": []any{map[string]any{"type": "lex", "query": query}}, "rerank": false, "limit": 10,
			}}
		},
		read: func(file string) stdio.Call {
			return stdio.Call{Name: "get", Arguments: map[string]any{"file": "docs/" + file}}
		},
	}
}
