package main

import (
	"os/exec"

	"github.com/mdbot/mdbot/bench/internal/mdbot"
	"github.com/mdbot/mdbot/bench/internal/qmd"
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

func qmdServer(binary qmd.Binary) server {
	return server{
		name:   "qmd",
		index:  binary.Index,
		serve:  func(_, home string) *exec.Cmd { return binary.Serve(home) },
		search: func(query string) stdio.Call { return qmd.Search(query, 10) },
		read:   qmd.Read,
	}
}
