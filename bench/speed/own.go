//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/mdbot/mdbot/bench/internal/stdio"
)

const edits = 100

// measureOwn takes the figures that are held against a yardstick and not a peer. Each call alternates with its yardstick.
func measureOwn(t *trial, client *stdio.Client) error {
	return errors.Join(t.measureSections(client), t.measureEdits(client))
}

func (t *trial) measureSections(client *stdio.Client) error {
	var calls []stdio.Call
	// Another process finds the sections, so that this one has no outline at hand.
	err := t.serving(func(other *stdio.Client, _ time.Time) error {
		for _, file := range t.spread(reads + 1) {
			var outline struct{ Sections []struct{ Anchor string } }
			if _, err := other.Call(stdio.Call{Name: "mdbot_list_sections", Arguments: map[string]any{"slug": file}}, &outline); err != nil {
				return err
			}
			if sections := outline.Sections; len(sections) > 0 && sections[len(sections)/2].Anchor != "" {
				call := readDocument(file)
				call.Arguments["section"] = "#" + sections[len(sections)/2].Anchor
				calls = append(calls, call)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	var pings, sections []time.Duration
	for _, call := range calls {
		began := time.Now()
		_, pingErr := client.Request("ping", map[string]any{})
		pings = append(pings, time.Since(began))
		took, err := client.Call(call, nil)
		if err = errors.Join(pingErr, err); err != nil {
			return err
		}
		sections = append(sections, took)
	}
	t.figures[ping], t.figures[readSection] = median(pings), median(sections)
	return nil
}

// measureEdits adds a new word to a document and searches for it. The peers get the files back as they were.
func (t *trial) measureEdits(client *stdio.Client) (err error) {
	originals := map[string][]byte{}
	defer func() {
		for path, text := range originals {
			err = errors.Join(err, os.WriteFile(path, text, 0o600))
		}
	}()
	var bare, own []time.Duration
	for i, file := range t.spread(edits) {
		path, word := filepath.Join(t.library, file), fmt.Sprintf("zq%dmark", i)
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if originals[path] == nil {
			originals[path] = text
		}
		wrote, writeErr := timeBareWrite(filepath.Join(t.work, "bare.md"), text)
		edited, editErr := client.Call(stdio.Call{Name: "mdbot_update_document", Arguments: map[string]any{"slug": file, "append": "A new " + word + "."}}, nil)
		found, searchErr := t.search(client, word)
		if err := errors.Join(writeErr, editErr, searchErr); err != nil {
			return err
		}
		if len(found.Hits) == 0 || found.Hits[0].File+".md" != file {
			return fmt.Errorf("the edit of %s was not found: %v", file, found.Hits)
		}
		bare, own = append(bare, wrote), append(own, edited+found.Took)
	}
	t.figures[bareWrite], t.figures[editAndFind] = median(bare), median(own)
	return nil
}
