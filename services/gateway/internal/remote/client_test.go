package remote

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mdbot/mdbot/services/gateway/internal/admin"
)

// slowGateway answers after an hour.
type slowGateway struct{}

func (slowGateway) RoundTrip(r *http.Request) (*http.Response, error) {
	select {
	case <-r.Context().Done():
		return nil, r.Context().Err()
	case <-time.After(time.Hour):
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("{}"))}, nil
	}
}

func TestOnlyWorkOnAWholeLibraryIsAwaitedWithoutEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, err := New("http://127.0.0.1/mcp")
		if err != nil {
			t.Fatal(err)
		}
		c.http.Transport = slowGateway{}
		if _, err := c.Purge(t.Context(), admin.PurgeRequest{}); err != nil {
			t.Errorf("a purge gave %v", err)
		}
		if _, err := c.Rename(t.Context(), admin.RenameRequest{}); err != nil {
			t.Errorf("a rename gave %v", err)
		}
		if _, err := c.Libraries(t.Context()); err == nil {
			t.Error("a listing was awaited for an hour")
		}
	})
}
