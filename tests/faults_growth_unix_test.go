//go:build unix

package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// blocksUsed is the bytes that the files whose names start so take on the disk.
func blocksUsed(t *testing.T, dir, prefix string) (bytes int64) {
	t.Helper()
	for name := range survey(t, dir) {
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && strings.HasPrefix(name, prefix) {
			bytes += 512 * info.Sys().(*syscall.Stat_t).Blocks
		}
	}
	return bytes
}

func TestFaultsSmallAppendsTakeDiskInProportion(t *testing.T) {
	onLaptop(t, "a state folder of the user's own")
	t.Parallel()
	l := newLibrary(t, files{"log.md": noise(0, 8000)})
	state, appends := l.statePath(""), shortOrSoak(160, 10_000)
	texts := map[string]int{}
	var used [2]int64
	for half := range used {
		s := l.serve()
		for i := range appends / 2 {
			id := s.update("log", args{"append": "- " + noise(uint64(half*appends+i), 48)}).str("version_id")
			if i%(appends/20) == 0 {
				texts[id] = len(l.read("log.md"))
			}
		}
		// SQLite's log has a fixed bound, and is left out of what must grow in proportion.
		log := blocksUsed(t, state, "catalog.db-")
		s.stop()
		execSQL(t, filepath.Join(state, "catalog.db"), "PRAGMA wal_checkpoint(TRUNCATE)")
		used[half] = blocksUsed(t, state, "history") + blocksUsed(t, state, "catalog.db")
		t.Logf("%d appends: the document has %d KB, the history takes %d KB (its texts %d KB), the catalogue %d KB and its log %d KB", (half+1)*appends/2, len(l.read("log.md"))>>10,
			blocksUsed(t, state, "history")>>10, blocksUsed(t, state, "history/texts")>>10, blocksUsed(t, state, "catalog.db")>>10, log>>10)
		if log > int64(8<<20) {
			t.Errorf("the catalogue's log takes %d bytes", log)
		}
	}
	if each := (used[1] - used[0]) / int64(appends/2); each > 1500 {
		t.Errorf("a later append takes %d bytes", each)
	}
	backup, restored := filepath.Join(t.TempDir(), "notes.tar.gz"), newLibrary(t, nil)
	l.run("backup", backup)
	restored.run("backup", "restore", backup)
	size := blocksUsed(t, filepath.Dir(backup), "notes")
	if t.Logf("the backup has %d KB", size>>10); size > used[1] {
		t.Error("that is more than the history")
	}
	for _, s := range []*server{l.serve("--truncate-bytes", fmt.Sprint(1<<20)), restored.serve("--truncate-bytes", fmt.Sprint(1<<20))} {
		for id, length := range texts {
			s.call("get_document", args{"slug": "log", "version_id": id}).want(args{"markdown": l.read("log.md")[:length]})
		}
	}
}
