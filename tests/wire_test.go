package tests

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"testing"
	"time"
)

// wire is a server on bare pipes, for what an SDK would hide or refuse to send.
type wire struct {
	t      *testing.T
	cmd    *exec.Cmd
	input  io.WriteCloser
	output io.ReadCloser
	lines  *bufio.Scanner
	log    bytes.Buffer
}

func (l *library) pipe() *wire {
	l.t.Helper()
	w := &wire{t: l.t, cmd: l.command("--stdio")}
	var err error
	w.input, err = w.cmd.StdinPipe()
	must(l.t, err)
	w.output, err = w.cmd.StdoutPipe()
	must(l.t, err)
	w.cmd.Stderr, w.lines = &w.log, bufio.NewScanner(w.output)
	must(l.t, w.cmd.Start())
	watchdog := time.AfterFunc(patience, func() {
		l.t.Error("the server hangs")
		_ = w.cmd.Process.Kill()
	})
	l.t.Cleanup(func() {
		watchdog.Stop()
		_ = w.cmd.Process.Kill() // usually it has exited
		_ = w.cmd.Wait()
	})
	return w
}

func (w *wire) send(line string) {
	w.t.Helper()
	_, err := io.WriteString(w.input, line+"\n")
	must(w.t, err)
}

func (w *wire) initialize() {
	w.t.Helper()
	w.send(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"pipe","version":"1"}}}`)
	w.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
}

func (w *wire) handshake() {
	w.t.Helper()
	w.initialize()
	w.receive().want(args{"id": 0, "result.serverInfo.name": "mdbot"})
}

func (w *wire) call(id int, tool string, arguments args) {
	w.t.Helper()
	w.send(asJSON(w.t, args{"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": args{"name": "mdbot_" + tool, "arguments": arguments}}))
}

func (w *wire) receive() reply {
	w.t.Helper()
	if !w.lines.Scan() {
		w.t.Fatalf("the output ended: %v", w.lines.Err())
	}
	return w.message()
}

func (w *wire) message() reply {
	w.t.Helper()
	r := reply{t: w.t, text: w.lines.Text()}
	if err := json.Unmarshal(w.lines.Bytes(), &r.fields); err != nil {
		w.t.Fatalf("standard output holds %q", r.text)
	}
	return r.want(args{"jsonrpc": "2.0"})
}

// finish closes the input, expects the status 0, and returns the messages that were still to come.
func (w *wire) finish() (rest []reply) {
	w.t.Helper()
	must(w.t, w.input.Close())
	for w.lines.Scan() {
		rest = append(rest, w.message())
	}
	if err := w.cmd.Wait(); err != nil {
		w.t.Fatalf("%v\n%s", err, &w.log)
	}
	return rest
}

// abandon closes both pipes, as the death of a client does, and waits for the exit.
func (w *wire) abandon() {
	w.t.Helper()
	must(w.t, w.output.Close())
	must(w.t, w.input.Close())
	_ = w.cmd.Wait() // a broken pipe is a fair way to go
}

func TestRepliesAreSentAfterTheInputCloses(t *testing.T) {
	t.Parallel()
	l := newLibrary(t, files{"garden.md": garden})
	w := l.pipe()
	w.initialize()
	w.call(1, "update_document", args{"slug": "garden", "append": "- hoe"})
	replies := w.finish()
	if len(replies) != 2 {
		t.Fatalf("%d replies, want 2", len(replies))
	}
	replies[0].want(args{"id": 0})
	replies[1].want(args{"id": 1, "result.structuredContent.changed": true})
	l.wantFile("garden.md", garden+"- hoe\n")
}

func TestPipedWritesApplyInOrder(t *testing.T) {
	t.Parallel()
	l := newLibrary(t, files{"log.md": "- start\n"})
	w := l.pipe()
	w.handshake()
	for i := range 30 {
		w.call(i+1, "update_document", args{"slug": "log", "append": fmt.Sprint("- ", i)})
	}
	equal(t, "replies", len(w.finish()), 30)
	l.wantFile("log.md", "- start\n"+repeated(30, "- %d\n"))
}

func TestBadLineGetsAnErrorAndTheSessionGoesOn(t *testing.T) {
	t.Parallel()
	w := newLibrary(t, files{"garden.md": garden}).pipe()
	w.handshake()
	for line, code := range map[string]int{
		"oops}": -32700, `{"jsonrpc":"2.0","id":7,`: -32700, "\xff\xfe": -32700, "42": -32600,
		`[{"jsonrpc":"2.0","id":7,"method":"ping"}]`:                            -32600,
		`{"jsonrpc":"2.0","id":7,"method":"nothing"}`:                           -32601,
		`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"no"}}`: -32602,
	} {
		w.send(line)
		w.receive().want(args{"error.code": code})
		w.send("\r")
		w.call(1, "get_document", args{"slug": "garden"})
		w.receive().want(args{"id": 1, "result.structuredContent.markdown": garden})
	}
	equal(t, "further messages", len(w.finish()), 0)
}

func TestStandardOutputIsOnlyJSONRPC(t *testing.T) {
	t.Parallel()
	l := newLibrary(t, files{"garden.md": "---\nnote: salt: lots\n---\n" + garden, "junk.md": "\x00\x01", "../home/config.json": `{"colour": "red"}`})
	w := l.pipe()
	w.handshake()
	calls := append(validCalls("v1"), toolCall{"search", args{"query": "kale", "mode": "semantic"}}, toolCall{"search", args{"query": "kale", "mode": "hybrid"}})
	for i, c := range calls {
		w.call(i+1, c.tool, c.arguments)
	}
	equal(t, "replies", len(w.finish()), len(calls))
	contains(t, w.log.String(), "colour")
}
