// Package stdio is the MCP client of the benchmarks. It does no more than it must, so that the times
// are the server's, and it keeps replies as they were sent, so that their sizes are too.
package stdio

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"
)

// Client talks to one server process, one call at a time.
type Client struct {
	command *exec.Cmd
	input   io.WriteCloser
	output  *bufio.Reader
	lastID  int
}

// Start runs a server and completes the handshake.
func Start(command *exec.Cmd) (*Client, error) {
	input, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	c := &Client{command: command, input: input, output: bufio.NewReaderSize(output, 1<<16)}
	_, err = c.Request("initialize", map[string]any{
		"protocolVersion": "2025-06-18",
		"capabilities":    map[string]any{},
		"clientInfo":      map[string]any{"name": "mdbot-bench", "version": "1"},
	})
	if err == nil {
		err = c.send(map[string]any{"method": "notifications/initialized"})
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// PID is the server's process id.
func (c *Client) PID() int { return c.command.Process.Pid }

// Close ends the server's input, and kills the server if that does not end it.
func (c *Client) Close() {
	_ = c.input.Close()
	overdue := time.AfterFunc(5*time.Second, func() { _ = c.command.Process.Kill() })
	defer overdue.Stop()
	_ = c.command.Wait() // how a server exits is not measured
}

// Request returns the result of a JSON-RPC call.
func (c *Client) Request(method string, params any) (json.RawMessage, error) {
	c.lastID++
	if err := c.send(map[string]any{"id": c.lastID, "method": method, "params": params}); err != nil {
		return nil, fmt.Errorf("%s: %w", method, err)
	}
	for {
		line, err := c.output.ReadBytes('\n')
		if err != nil {
			return nil, fmt.Errorf("%s: %w", method, err)
		}
		var reply struct {
			ID            int
			Result, Error json.RawMessage
		}
		switch err := json.Unmarshal(line, &reply); {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", method, err)
		case reply.ID != c.lastID: // a notification
		case reply.Error != nil:
			return nil, fmt.Errorf("%s: %s", method, reply.Error)
		default:
			return reply.Result, nil
		}
	}
}

// ErrRefused is a tool's own error, after which the server still runs.
var ErrRefused = errors.New("the tool refused")

// Call is a tool's name and arguments.
type Call struct {
	Name      string         `json:"name"`
	Arguments map[string]any `json:"arguments"`
}

// Call runs a tool and returns how long its reply took. It reads the structured content into reply,
// unless that is nil.
func (c *Client) Call(call Call, reply any) (time.Duration, error) {
	start := time.Now()
	raw, err := c.Request("tools/call", call)
	took := time.Since(start)
	if err != nil {
		return 0, err
	}
	var result struct {
		IsError                    bool
		Content, StructuredContent json.RawMessage
	}
	err = json.Unmarshal(raw, &result)
	if err == nil && result.IsError {
		err = fmt.Errorf("%w: %s", ErrRefused, result.Content)
	}
	if err == nil && reply != nil {
		err = json.Unmarshal(result.StructuredContent, reply)
	}
	if err != nil {
		return 0, fmt.Errorf("%s %v: %w", call.Name, call.Arguments, err)
	}
	return took, nil
}

func (c *Client) send(message map[string]any) error {
	message["jsonrpc"] = "2.0"
	return json.NewEncoder(c.input).Encode(message)
}

// Found is what a search tool answered, and how long that took.
type Found struct {
	Hits []Hit
	Took time.Duration
}

// Hit is a document, as its server names it.
type Hit struct {
	File  string
	Score float64
}
