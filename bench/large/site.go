package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/mdbot/mdbot/bench/internal/mdbot"
)

// startSite runs the product's own site on loopback, and returns the settings that publish to it.
func startSite(binary mdbot.Binary, home string) (env []string, stop func(), err error) {
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(string(binary), args...)
		cmd.Env = append(os.Environ(), "MDBOT_HOME="+home, "MDBOT_SITE_LISTEN=127.0.0.1:0")
		return cmd
	}
	key, err := command("token", "create", "--name", "bench", "--role", "editor").Output()
	if err != nil {
		return nil, nil, fmt.Errorf("make a token for the site: %w", err)
	}
	site := command("serve", "--listen", "127.0.0.1:0")
	log, _ := site.StderrPipe() // it has no other
	if err := site.Start(); err != nil {
		return nil, nil, err
	}
	stop = func() {
		_ = site.Process.Kill()
		_ = site.Wait()
	}
	address := regexp.MustCompile(`site=(\S+)`)
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if found := address.FindStringSubmatch(lines.Text()); found != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return []string{"MDLIB_URL=" + found[1], "MDLIB_API_KEY=" + strings.TrimSpace(string(key))}, stop, nil
		}
	}
	return nil, nil, fmt.Errorf("the site ended: %w", site.Wait())
}
