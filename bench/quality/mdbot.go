package main

import (
	"strings"

	"github.com/mdbot/mdbot/bench/internal/mdbot"
	"github.com/mdbot/mdbot/bench/internal/model"
	"github.com/mdbot/mdbot/bench/internal/stdio"
)

const mdbotName = "mdbot"

// isOwn tells mdbot, however it runs, from its peers.
func isOwn(server string) bool { return strings.HasPrefix(server, mdbotName) }

// mdbotServer searches by meaning only if it is given a model. Settings are more variables for it.
func mdbotServer(binary mdbot.Binary, models model.Folder, inHalves bool, settings ...string) server {
	modes := []string{"fulltext"}
	if models != "" {
		modes = append(modes, "semantic", "hybrid")
	}
	index := func(w workspace) error {
		command := binary.Index(w.library, w.home)
		if models != "" {
			command = binary.Embed(w.library, w.home, models)
		}
		command.Env = append(command.Env, settings...)
		if inHalves {
			if err := onHalves(command, w.library); err != nil {
				return err
			}
		}
		_, err := output(command)
		return err
	}
	serve := func(w workspace, _ string) (*stdio.Client, error) {
		command := binary.Serve(w.library, w.home)
		command.Env = append(append(command.Env, models.Env()), settings...)
		if inHalves {
			if err := onHalves(command, w.library); err != nil {
				return nil, err
			}
		}
		return stdio.Start(command)
	}
	name := mdbotName
	if inHalves {
		name += splitSuffix
	}
	return server{name, modes, index, serve, mdbot.Find}
}
