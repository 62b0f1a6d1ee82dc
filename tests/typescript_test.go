package tests

import (
	"context"
	"os"
	"os/exec"
	"testing"
)

func TestTypeScriptSDKDrivesAWholeRun(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("client/node_modules"); err != nil {
		const advice = `the TypeScript SDK is not installed: run "npm ci" in tests/client`
		if os.Getenv("CI") != "" {
			t.Fatal(advice)
		}
		t.Skip(advice)
	}
	l := newLibrary(t, files{"garden.md": garden})
	server := l.command("--stdio")
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	client := exec.CommandContext(ctx, "node", append([]string{"client/run.js"}, server.Args...)...)
	client.Env = server.Env
	if output, err := client.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	l.wantOnly(files{"garden.md": garden, "kiln-log.md": "# Kiln Log\n\n## Firing\n\nCone six, slowly.\n"})
}
