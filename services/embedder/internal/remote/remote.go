// Package remote embeds through an endpoint in the style of OpenAI's, such as Ollama's.
package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mdbot/mdbot/internal/fault"
	"github.com/mdbot/mdbot/services/embedder/internal/worker"
)

const (
	// An endpoint does not tell its window, and the smallest in use is this.
	window = 256
	// The smallest limit among the usual servers.
	textsPerRequest = 32
	maxReplyBytes   = 64 << 20

	queryTimeout   = 15 * time.Second
	passageTimeout = 5 * time.Minute
	attempts       = 4
	longestPause   = time.Minute
)

// Embedder is safe for concurrent use.
type Embedder struct {
	endpoint     *url.URL
	name, apiKey string
}

// New takes the API's base, such as http://localhost:11434/v1, or the full address of its embeddings.
func New(base, name, apiKey string) (*Embedder, error) {
	endpoint, err := url.Parse(base)
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, fault.New(fault.Unavailable, "The setting model_url is not an http or https address").
			Then("Give the API's base, such as http://localhost:11434/v1")
	}
	if name == "" {
		return nil, fault.New(fault.Unavailable, "The setting model_url needs the setting model too").Then("Give the model's name at that endpoint")
	}
	switch endpoint.Path = strings.TrimSuffix(endpoint.Path, "/"); {
	case endpoint.Path == "":
		endpoint.Path = "/v1/embeddings"
	case !strings.HasSuffix(endpoint.Path, "/embeddings"):
		endpoint.Path += "/embeddings"
	}
	return &Embedder{endpoint, name, apiKey}, nil
}

// address leaves out the parts that may hold a secret.
func (e *Embedder) address() string {
	return e.endpoint.Scheme + "://" + e.endpoint.Host + e.endpoint.Path
}

func (e *Embedder) identity() string { return e.address() + " " + e.name }

// Describe asks nothing of the endpoint.
func (e *Embedder) Describe() (identity string, maxTokens int, err error) {
	return e.identity(), window, nil
}

// TokenStarts overestimates, since the endpoint's tokenizer is unknown: a token for every four letters
// of a word, for every two that are not ASCII, and for every other character.
func (e *Embedder) TokenStarts(texts []string) ([][]uint32, error) {
	const tokenWeight = 4
	starts := make([][]uint32, len(texts))
	for i, text := range texts {
		room := 0
		for at, r := range text {
			weight := tokenWeight
			switch {
			case unicode.IsSpace(r):
				room = 0
				continue
			case r < utf8.RuneSelf && unicode.IsLetter(r):
				weight = 1
			case utf8.RuneLen(r) == 2 && unicode.IsLetter(r):
				weight = 2
			}
			if weight > room {
				starts[i], room = append(starts[i], uint32(at)), tokenWeight
			}
			room -= weight
		}
	}
	return starts, nil
}

// Embed retries passages when the endpoint is busy. A query has somebody waiting, so it gets one try.
func (e *Embedder) Embed(ctx context.Context, texts []string, priority worker.Priority) (vectors [][]float32, identity string, err error) {
	timeout, tries := passageTimeout, attempts
	if priority == worker.Query {
		timeout, tries = queryTimeout, 1
	}
	for batch := range slices.Chunk(texts, textsPerRequest) {
		got, err := e.post(ctx, batch, timeout)
		for try := 1; try < tries; try++ {
			busy, isBusy := errors.AsType[busyError](err)
			if !isBusy {
				break
			}
			select {
			case <-time.After(min(max(busy.pause, time.Second<<try/8), longestPause)):
				got, err = e.post(ctx, batch, timeout)
			case <-ctx.Done():
			}
		}
		if ctx.Err() != nil {
			return nil, "", ctx.Err()
		} else if err != nil {
			return nil, "", e.explain(err)
		}
		vectors = append(vectors, got...)
	}
	return vectors, e.identity(), nil
}

// busyError is an answer that may be different after a pause.
type busyError struct {
	error
	pause time.Duration
}

func (e *Embedder) post(ctx context.Context, texts []string, timeout time.Duration) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	body, err := json.Marshal(map[string]any{"model": e.name, "input": texts})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.apiKey != "" {
		request.Header.Set("Authorization", "Bearer "+e.apiKey)
	}
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err // without the full address
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes)); err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return decode(body, len(texts))
	}
	said := strings.Join(strings.Fields(string(body)), " ")
	if e.apiKey != "" {
		said = strings.ReplaceAll(said, e.apiKey, "…")
	}
	err = fmt.Errorf("it answered %s: %.200s", response.Status, said)
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= 500 {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return nil, busyError{err, time.Duration(seconds) * time.Second}
	}
	return nil, err
}

func decode(body []byte, count int) ([][]float32, error) {
	var reply struct {
		Data []struct {
			Index     *int
			Embedding []float32
		}
	}
	if json.Unmarshal(body, &reply) != nil || len(reply.Data) != count {
		return nil, fmt.Errorf("its answer is not a list of %d embeddings", count)
	}
	vectors := make([][]float32, count)
	for position, item := range reply.Data {
		if item.Index != nil {
			position = *item.Index
		}
		if position < 0 || position >= count || vectors[position] != nil {
			return nil, errors.New("its answer numbers the embeddings wrongly")
		}
		vectors[position] = item.Embedding
	}
	return vectors, nil
}

func (e *Embedder) explain(err error) error {
	return fault.New(fault.Unavailable, "The model %s at %s failed (%v)", e.name, e.address(), err).
		Then("Check that the server runs and has that model, and check MDBOT_MODEL_API_KEY; full-text search works meanwhile")
}

// Close has nothing to free.
func (e *Embedder) Close() {}
