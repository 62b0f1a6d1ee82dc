//go:build linux

package main

import (
	"errors"
	"os/exec"

	"github.com/mdbot/mdbot/bench/internal/mdbot"
	"github.com/mdbot/mdbot/bench/internal/peers"
	"github.com/mdbot/mdbot/bench/internal/stdio"
)

const resultsAsked = 10

// server says how to drive one program. Its commands keep all their state in home.
type server struct {
	name         string
	index, serve func(library, home string) *exec.Cmd
	search       func(client *stdio.Client, query string) (stdio.Found, error)
	// read takes a file's path within the library.
	read func(file string) stdio.Call
	// rewritesFiles gets the server a copy of the library.
	rewritesFiles bool
	// more takes the figures that no peer has.
	more func(*trial, *stdio.Client) error
}

// chosenServers has mdbot first.
func chosenServers() []server {
	servers := []server{{name: "mdbot", index: binary.Index, serve: binary.Serve, search: searchIn("fulltext"), read: readDocument, more: measureOwn}}
	if p := programs.Qmd; p != "" {
		servers = append(servers, server{name: peers.QmdName, index: p.Index, serve: p.Serve, read: p.Read,
			search: func(c *stdio.Client, query string) (stdio.Found, error) { return p.Search(c, query, resultsAsked) }})
	}
	if p := programs.Vault; p != "" {
		servers = append(servers, server{name: peers.VaultName, index: p.Index, serve: p.Serve, read: p.Read,
			search: func(c *stdio.Client, query string) (stdio.Found, error) {
				return p.Search(c, query, "keyword", resultsAsked)
			}})
	}
	if p := programs.BasicMemory; p != "" {
		servers = append(servers, server{name: peers.BasicMemoryName, index: p.Index, serve: p.Serve, read: p.Read, rewritesFiles: true,
			search: func(c *stdio.Client, query string) (stdio.Found, error) {
				return p.Search(c, query, "text", resultsAsked)
			}})
	}
	return servers
}

// searchIn asks until the answer is complete, and counts all that time.
func searchIn(mode string) func(*stdio.Client, string) (stdio.Found, error) {
	return func(client *stdio.Client, query string) (stdio.Found, error) {
		found, err := mdbot.Find(client, query, mode, resultsAsked)
		for errors.Is(err, mdbot.ErrPartial) {
			waited := found.Took
			found, err = mdbot.Find(client, query, mode, resultsAsked)
			found.Took += waited
		}
		return found, err
	}
}

func readDocument(file string) stdio.Call {
	return stdio.Call{Name: "mdbot_get_document", Arguments: map[string]any{"slug": file}}
}
