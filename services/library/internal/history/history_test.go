package history

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"testing"

	"github.com/mdbot/mdbot/internal/fault"
	"github.com/mdbot/mdbot/services/library/internal/catalog"
)

func TestSnapshotIsPlainGzipAndIsCheckedAndMended(t *testing.T) {
	archive, raw := NewArchive(t.TempDir()), []byte("# Owl\r\n\xff")
	revision := Revision(raw)
	if err := archive.Put(revision, Pack(raw)); err != nil {
		t.Fatal(err)
	}
	stored, _ := os.ReadFile(archive.snapshot(revision))
	reader, err := gzip.NewReader(bytes.NewReader(stored))
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := io.ReadAll(reader); !bytes.Equal(got, raw) {
		t.Errorf("the snapshot holds %q", got)
	}

	if err := os.WriteFile(archive.snapshot(revision), Pack([]byte("other")), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := archive.Get(revision); !fault.Is(err, fault.Unavailable) {
		t.Errorf("a snapshot with other bytes gave %q, %v", got, err)
	}
	if err := archive.Put(revision, Pack(raw)); err != nil {
		t.Fatal(err)
	}
	if got, err := archive.Get(revision); !bytes.Equal(got, raw) {
		t.Errorf("after mending: %q, %v", got, err)
	}
}

func TestRecoverOrdersVersionsAndSkipsATornLine(t *testing.T) {
	archive := NewArchive(t.TempDir())
	record := func(path string, id int64, deleted bool) Record {
		return Record{Path: path, Version: catalog.Version{ID: id, Revision: Revision([]byte{byte(id)}), Deleted: deleted}}
	}
	if err := archive.Append([]Record{record("a.md", 4, true), record("b.md", 3, false), record("b.md", 9, false)}); err != nil {
		t.Fatal(err)
	}
	info, _ := os.Stat(archive.journal())
	if err := os.Truncate(archive.journal(), info.Size()-5); err != nil {
		t.Fatal(err)
	}
	if err := archive.Append([]Record{record("a.md", 1, false), record("b.md", 3, false)}); err != nil {
		t.Fatal(err)
	}
	entries, err := archive.Recover()
	if err != nil || len(entries) != 2 {
		t.Fatal(entries, err)
	}
	if a := entries[0]; a.Path != "a.md" || a.State != catalog.Deleted || len(a.Versions) != 2 || a.Versions[0].ID != 1 {
		t.Errorf("a.md: %+v", a)
	}
	if b := entries[1]; b.State != catalog.Hidden || len(b.Versions) != 1 || b.Revision != Revision([]byte{3}) {
		t.Errorf("b.md: %+v", b)
	}
}
