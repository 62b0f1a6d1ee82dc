package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/mdbot/mdbot/bench/internal/model"
)

//go:embed time_fastembed.py
var script string

// A chunk of more tokens than this might be split by mdbot, and the two sides' work would differ.
const mostTokens = 200

// batchSizes are tried beside fastembed's default.
var batchSizes = []int{1, 4, 16}

type fastembed struct {
	python, cache string
	notes         []note
}

// description is the work as fastembed's tokenizer sees it.
type description struct {
	Tokens, Longest, Truncated int
	Versions                   string
}

// describe fails unless both sides will embed every note whole, as one chunk.
func (f fastembed) describe() (description, error) {
	var d description
	err := f.run(&d, "--describe")
	if err == nil && (d.Truncated > 0 || d.Longest > mostTokens) {
		err = fmt.Errorf("fastembed cuts %d chunks short, and the longest has %d tokens of %d allowed", d.Truncated, d.Longest, mostTokens)
	}
	return d, err
}

func (f fastembed) contenders() []contender {
	contenders := []contender{f.contender("fastembed, defaults")}
	for _, size := range batchSizes {
		contenders = append(contenders, f.contender(fmt.Sprintf("fastembed, batches of %d", size), "--batch-size", strconv.Itoa(size)))
	}
	return contenders
}

func (f fastembed) contender(name string, args ...string) contender {
	return contender{name, func() (time.Duration, error) {
		var timed struct{ Nanoseconds time.Duration }
		err := f.run(&timed, args...)
		return timed.Nanoseconds, err
	}}
}

// run starts a new process each time, so that the model is loaded afresh, as mdbot's is.
func (f fastembed) run(reply any, args ...string) error {
	var chunks []string
	for _, n := range f.notes {
		chunks = append(chunks, n.chunk())
	}
	input, err := json.Marshal(chunks)
	if err != nil {
		return err
	}
	command := exec.Command(f.python, append([]string{"-c", script, model.FastembedName, f.cache}, args...)...)
	command.Env = append(os.Environ(), "HF_HUB_OFFLINE=1")
	command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
	output, err := command.Output()
	if err != nil {
		return fmt.Errorf("%s: %w", f.python, err)
	}
	return json.Unmarshal(output, reply)
}
