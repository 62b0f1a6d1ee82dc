package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"path"
	"strings"

	"github.com/mdbot/mdbot/bench/internal/stdio"
)

// limit is how many documents every server is asked for: more than are judged, so that a reranker has
// some to choose from.
const limit = 20

// server says how to drive one program.
type server struct {
	name  string
	modes []string
	// index brings the index up to date. It or serve fails unless every document is in it.
	index func(w workspace) error
	// serve starts the program with the settings that suit a mode.
	serve  func(w workspace, mode string) (*stdio.Client, error)
	search func(client *stdio.Client, question, mode string, limit int) (stdio.Found, error)
}

// documentID undoes the naming of writeLibrary.
func documentID(file string) string { return strings.TrimSuffix(path.Base(file), ".md") }

// output runs a command and returns what it printed, or an error with the end of that.
func output(command *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		printed := string(stdout) + stderr.String()
		return nil, fmt.Errorf("%s: %w: %s", command, err, printed[max(0, len(printed)-2000):])
	}
	return stdout, nil
}

// startChecked starts a server, and ends it again if it fails the check.
func startChecked(serve *exec.Cmd, check func(*stdio.Client) error) (*stdio.Client, error) {
	client, err := stdio.Start(serve)
	if err != nil {
		return nil, err
	}
	if err := check(client); err != nil {
		client.Close()
		return nil, err
	}
	return client, nil
}
