package tests

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// A leaked word, and what is left of it in lower case, stemmed, and without the first letters, which an index
// may share with the word before.
const leak, leakCore = "Zqxjvwombatkeying", "jvwombatkey"

// holdsLeak also unpacks every gzip stream in the bytes, wherever that starts.
func holdsLeak(content []byte) bool {
	if bytes.Contains(bytes.ToLower(content), []byte(leakCore)) {
		return true
	}
	for at := range content {
		if bytes.HasPrefix(content[at:], []byte{0x1f, 0x8b, 8}) {
			if reader, err := gzip.NewReader(bytes.NewReader(content[at:])); err == nil {
				if unpacked, _ := io.ReadAll(reader); holdsLeak(unpacked) { // other bytes follow it
					return true
				}
			}
		}
	}
	return false
}

// filesWithLeak names the files below a folder that hold it, with "history" for its texts and a database for its log.
func filesWithLeak(t *testing.T, dir string) map[string]bool {
	t.Helper()
	found := map[string]bool{}
	must(t, filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && entry.Type().IsRegular() {
			content, err = os.ReadFile(file)
		}
		if name := strings.TrimSuffix(filepath.Base(file), "-wal"); holdsLeak(content) && strings.HasSuffix(name, ".gz") {
			found["history"] = true
		} else if holdsLeak(content) {
			found[name] = true
		}
		if os.IsNotExist(err) {
			return nil
		}
		return err
	}))
	return found
}

// storesWithLeak reads every file of MD Bot's own, and on the stack, every row and record.
func (h *host) storesWithLeak() map[string]bool {
	t := h.t
	t.Helper()
	if h.stack == nil {
		return filesWithLeak(t, h.home)
	}
	found := map[string]bool{}
	volumes, err := os.ReadDir(h.stack.Volume(""))
	must(t, err)
	for _, volume := range volumes {
		if name := volume.Name(); name != "postgres" && name != "meilisearch" && name != "qdrant" {
			maps.Copy(found, filesWithLeak(t, h.stack.Volume(name)))
		}
	}
	db, err := pgx.Connect(t.Context(), h.stack.Setting("MDBOT_POSTGRES_URL"))
	must(t, err)
	defer db.Close(t.Context())
	rows, _ := db.Query(t.Context(), "SELECT schemaname, tablename FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')") // collecting them fails too
	tables, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct{ Schema, Name string }])
	must(t, err)
	for _, table := range tables {
		rows, _ := db.Query(t.Context(), "SELECT * FROM "+pgx.Identifier{table.Schema, table.Name}.Sanitize(), pgx.QueryResultFormats{pgx.BinaryFormatCode})
		for rows.Next() {
			if kind, _, _ := strings.Cut(table.Schema, "_"); holdsLeak(bytes.Join(rows.RawValues(), nil)) {
				found[strings.Replace(kind, "library", "catalog", 1)+".db"] = true
			}
		}
		must(t, rows.Err())
	}
	meilisearch := func(path string) reply {
		return request(t, "GET", h.stack.Setting("MDBOT_MEILISEARCH_URL")+path+"?limit=100000", h.stack.Setting("MDBOT_MEILISEARCH_KEY"), "").wantStatus(http.StatusOK).reply
	}
	for _, index := range meilisearch("/indexes").column("results", "uid") {
		if holdsLeak([]byte(meilisearch("/indexes/" + index + "/documents").text)) {
			found["search.db"] = true
		}
	}
	return found
}

// administered is a library on a host of its own, so that all of that host's stores can be searched.
type administered struct {
	hosted
	admin string
}

func administer(l *library) administered {
	h := newHost(l.t, append(l.env, "MDBOT_ALLOWED_HOSTS=mdbot.test")...).host(l)
	return administered{h, h.host.token("admin", h.name+"=admin")}
}

// mdbot prepares a command with its input. On a laptop it is one more process that has the library open.
func (a administered) mdbot(input string, words ...string) *exec.Cmd {
	words = append([]string{"--library", a.name}, words...)
	cmd := a.host.command(words...)
	if inStack {
		cmd = a.host.remote(a.admin, words...)
	}
	cmd.Stdin = strings.NewReader(input)
	return cmd
}

func (a administered) json(input string, words ...string) reply {
	a.t.Helper()
	return jsonOf(a.t, a.mdbot(input, append(words, "--json")...))
}
