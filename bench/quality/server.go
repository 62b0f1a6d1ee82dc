package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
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
	search func(client *stdio.Client, question, mode string) ([]hit, error)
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

func fastembedCache(w workspace) string { return filepath.Join(w.home, "fastembed") }

// pythonEnv keeps a FastMCP server that uses fastembed offline, and its state in its home.
func pythonEnv(w workspace) []string {
	return append(os.Environ(), "HOME="+w.home, "XDG_CONFIG_HOME=", "XDG_CACHE_HOME=", "XDG_DATA_HOME=",
		"HF_HUB_OFFLINE=1", "HF_HUB_DISABLE_TELEMETRY=1", "FASTMCP_CHECK_FOR_UPDATES=off")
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
