// Package mdbot says how the benchmarks run the mdbot binary and call its tools.
package mdbot

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"

	"github.com/mdbot/mdbot/bench/internal/model"
	"github.com/mdbot/mdbot/bench/internal/stdio"
)

// Binary is the path of the program.
type Binary string

// Flag declares the command-line flag that names the binary.
func Flag() *Binary { return (*Binary)(flag.String("mdbot", "bin/mdbot", "the mdbot `binary`")) }

// Index is the command that indexes a library, with its state in home.
func (b Binary) Index(library, home string) *exec.Cmd { return b.command(library, home, "index") }

// Embed is the command that indexes a library and embeds it with the model in models.
func (b Binary) Embed(library, home string, models model.Folder) *exec.Cmd {
	command := b.Index(library, home)
	command.Args = append(command.Args, "--embed")
	command.Env = append(command.Env, models.Env())
	return command
}

// Serve is the command that serves a library on standard input and output.
func (b Binary) Serve(library, home string) *exec.Cmd { return b.command(library, home, "--stdio") }

// Open indexes a library, with its state in a new folder below work, and serves it.
func (b Binary) Open(library, work string) (*stdio.Client, error) {
	home, err := os.MkdirTemp(work, "home")
	if err != nil {
		return nil, err
	}
	if output, err := b.Index(library, home).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("index %s: %w: %s", library, err, output)
	}
	return stdio.Start(b.Serve(library, home))
}

func (b Binary) command(library, home, action string) *exec.Cmd {
	command := exec.Command(string(b), action, "--library", library)
	command.Env = append(os.Environ(), "MDBOT_HOME="+home)
	return command
}

// Search is the call for the ten best documents, with snippets.
func Search(query, mode string) stdio.Call {
	return stdio.Call{Name: "mdbot_search", Arguments: map[string]any{"query": query, "mode": mode, "limit": 10}}
}

// Find searches, and fails unless the reply is complete.
func Find(client *stdio.Client, query, mode string, limit int) (found stdio.Found, err error) {
	call := Search(query, mode)
	call.Arguments["limit"] = limit
	var reply SearchReply
	if found.Took, err = client.Call(call, &reply); err != nil {
		return found, err
	}
	for _, result := range reply.Results {
		found.Hits = append(found.Hits, stdio.Hit{File: result.Slug, Score: result.Score})
	}
	return found, reply.Complete(mode)
}

// SearchReply is what the benchmarks read of a search's reply.
type SearchReply struct {
	Mode    string
	Results []struct {
		Slug  string
		Score float64
	}
	Partial bool
}

// ErrPartial is a reply that does not cover the whole library yet.
var ErrPartial = errors.New("the search was partial")

// Complete fails unless the reply was ranked in the given mode, over the whole library.
func (r SearchReply) Complete(mode string) error {
	switch {
	case r.Mode != mode:
		return fmt.Errorf("asked for a %s search, and got mode %q", mode, r.Mode)
	case r.Partial:
		return ErrPartial
	}
	return nil
}
