package tests

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
)

const initializeRequest = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}}`

// response has read the body, unless that is a stream.
type response struct {
	reply
	status int
	header http.Header
	stream io.Reader
}

// request takes headers as pairs of name and value.
func request(t *testing.T, method, url, token, body string, headers ...string) response {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	if host := req.Header.Get("Host"); host != "" {
		req.Host = host
	}
	res, err := http.DefaultClient.Do(req)
	must(t, err)
	t.Cleanup(func() { _ = res.Body.Close() })
	r := response{reply: reply{t: t}, status: res.StatusCode, header: res.Header, stream: res.Body}
	if res.Header.Get("Content-Type") != "text/event-stream" {
		content, err := io.ReadAll(res.Body)
		must(t, err)
		r.text = string(content)
		_ = json.Unmarshal(content, &r.fields) // not every body is JSON
	}
	if r.get("error.cause") != nil {
		must(t, checkError(specification().Errors.HTTP, r.fields, "error.code"))
	}
	return r
}

func (r response) wantStatus(want int) response {
	r.t.Helper()
	if r.status != want {
		r.t.Errorf("the status is %d, not %d: %.300s", r.status, want, r.text)
	}
	return r
}

// awaitEnd returns when the server ends the stream.
func (r response) awaitEnd() {
	r.t.Helper()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = io.Copy(io.Discard, r.stream)
	}()
	eventually(r.t, "the stream to end", func() bool {
		select {
		case <-ended:
			return true
		default:
			return false
		}
	})
}
