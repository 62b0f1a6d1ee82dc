package main

import (
	"fmt"
	"os"
	"time"

	"github.com/mdbot/mdbot/bench/internal/mdbot"
	"github.com/mdbot/mdbot/bench/internal/model"
	"github.com/mdbot/mdbot/bench/internal/stdio"
)

// mdbotContender builds the full-text index first, off the clock, so that only embedding is left.
func mdbotContender(binary mdbot.Binary, models model.Folder, library, work string) contender {
	return contender{"mdbot", func() (time.Duration, error) {
		home, err := os.MkdirTemp(work, "home")
		if err != nil {
			return 0, err
		}
		if output, err := binary.Index(library, home).CombinedOutput(); err != nil {
			return 0, fmt.Errorf("index: %w: %s", err, output)
		}
		start := time.Now()
		if output, err := binary.Embed(library, home, models).CombinedOutput(); err != nil {
			return 0, fmt.Errorf("index --embed: %w: %s", err, output)
		}
		took := time.Since(start)
		return took, checkEmbedded(binary, models, library, home)
	}}
}

func checkEmbedded(binary mdbot.Binary, models model.Folder, library, home string) error {
	serve := binary.Serve(library, home)
	serve.Env = append(serve.Env, models.Env())
	client, err := stdio.Start(serve)
	if err != nil {
		return err
	}
	defer client.Close()
	var reply mdbot.SearchReply
	if _, err := client.Call(mdbot.Search("run a command", "semantic"), &reply); err != nil {
		return err
	}
	return reply.Complete("semantic")
}
