package tests

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// sandbox is a user and a mount namespace in which a library's servers run. What a test mounts or limits there
// is seen by nothing else.
type sandbox struct {
	*library
	pid int
}

func newSandbox(t *testing.T, content files) sandbox {
	t.Helper()
	onLaptop(t, "a process with mounts of its own")
	t.Parallel()
	l, holder := newLibrary(t, content), exec.Command("unshare", "--user", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs none "$0" && echo && exec cat`, t.TempDir())
	leash, err := holder.StdinPipe()
	must(t, err)
	ready, err := holder.StdoutPipe()
	must(t, err)
	if err = holder.Start(); err == nil {
		t.Cleanup(func() { _, _ = leash.Close(), holder.Wait() }) // it ends with its input
		_, err = ready.Read(make([]byte, 1))
	}
	if err != nil {
		t.Skipf("this system gives no user namespace (%v), so only the tests under ulimit and of renamed folders cover this", err)
	}
	must(t, os.Mkdir(l.home, 0o700))
	l.wrapper = []string{"nsenter", "--target", strconv.Itoa(holder.Process.Pid), "--user", "--mount", "--preserve-credentials"}
	return sandbox{l, holder.Process.Pid}
}

func (b sandbox) do(words ...string) {
	b.t.Helper()
	outputOf(b.t, exec.Command(b.wrapper[0], append(b.wrapper[1:len(b.wrapper):len(b.wrapper)], words...)...))
}

// inside is the path from which the test sees what the sandbox has at a path.
func (b sandbox) inside(path string) string { return fmt.Sprintf("/proc/%d/root%s", b.pid, path) }

func (b sandbox) documents() *library { return &library{t: b.t, dir: b.inside(b.dir)} }

// fill takes all the room on a volume but some bytes.
func (b sandbox) fill(dir string, leaving int64) (free func()) {
	b.t.Helper()
	path := filepath.Join(b.inside(dir), ".filler")
	filler, err := os.Create(path)
	must(b.t, err)
	defer filler.Close()
	size := int64(0)
	for ; err == nil; size += 4096 {
		_, err = filler.Write(make([]byte, 4096))
	}
	if !errors.Is(err, syscall.ENOSPC) {
		b.t.Fatal(err)
	}
	must(b.t, filler.Truncate(max(0, size-4096-leaving)))
	return func() { must(b.t, os.Remove(path)) }
}

var smallLibrary = files{"owl.md": "Hoot.\n", "heron.md": "See [[owl]].\n"}

// wantNoWrite expects each write that needs room to be refused with some words.
func (s *server) wantNoWrite(code string, words ...string) {
	s.t.Helper()
	contains(s.t, s.fail(code, "update_document", args{"slug": "owl", "append": noise(1, 9000)}), words...)
	contains(s.t, s.fail(code, "create_document", args{"title": "New", "folder": "new", "markdown": noise(2, 9000)}), words...)
	contains(s.t, s.fail(code, "move_document", args{"slug": "owl", "new_slug": "tawny"}), words...)
	s.get("owl").want(args{"markdown": "Hoot.\n"})
}

func (s *server) wantRecovered() {
	s.t.Helper()
	s.update("owl", args{"markdown": "Screech.\n"}).wantNoWarning()
	s.call("move_document", args{"slug": "owl", "new_slug": "tawny"}).want(args{"updated": []string{"heron"}})
	wantSlugs(s.t, s.texts("tawny"), "Screech.\n", "Screech.\n", "Hoot.\n")
	wantSlugs(s.t, s.found("screech"), "tawny")
	wantSlugs(s.t, s.listed(), "heron", "tawny")
}

func TestFaultsTheDocumentsVolumeIsFull(t *testing.T) {
	b := newSandbox(t, nil)
	b.do("mount", "-t", "tmpfs", "-o", "size=256k", "none", b.dir)
	for name, text := range smallLibrary {
		b.documents().write(name, text)
	}
	s := b.serve()
	s.status()
	free := b.fill(b.dir, 0)
	s.wantNoWrite("unavailable", "no room", "Free some space")
	free()
	b.documents().wantOnly(smallLibrary)
	s.wantRecovered()
}

func TestFaultsTheStatesVolumeIsFull(t *testing.T) {
	b := newSandbox(t, smallLibrary)
	b.do("mount", "-t", "tmpfs", "-o", "size=16m", "none", b.home)
	s := b.serve()
	s.status()
	s.links("owl")
	free := b.fill(b.home, 0)
	s.wantNoWrite("unavailable", "room")
	free()
	b.wantOnly(smallLibrary)
	s.wantRecovered()
}

// With a little room, the disk fills in the history, the catalogue or an index, and at any step of a write.
func TestFaultsTheStatesVolumeFillsDuringWrites(t *testing.T) {
	b := newSandbox(t, files{"log.md": "start\n"})
	b.do("mount", "-t", "tmpfs", "-o", "size=32m", "none", b.home)
	random, s := seeded(t), b.serve()
	s.status()
	text, written := "start\n", map[string]string{}
	for round := range shortOrSoak(8, 150) {
		free := b.fill(b.home, 4096*random.Int64N(24))
		for i := range 6 {
			next := fmt.Sprintf("round%dwrite%d\n%s", round, i, noise(random.Uint64(), 1+random.IntN(5000)))
			if r := s.try("update_document", args{"slug": "log", "markdown": next}); r.failed {
				r.want(args{"error.code": "unavailable"})
			} else {
				text, written[r.str("revision")] = next, next
			}
			b.wantFile("log.md", text)
			if r := s.try("search", args{"query": "start"}); r.failed {
				r.want(args{"error.code": "unavailable"})
			}
		}
		free()
	}
	b.wantAsRebuilt(s, `"`+strings.Fields(text)[0]+`"`, "start")
	for offset := 0; offset < s.versions("log").num("total"); offset += 100 {
		for _, id := range s.call("get_versions", args{"slug": "log", "limit": 100, "offset": offset}).column("versions", "version_id") {
			delete(written, s.call("get_document", args{"slug": "log", "version_id": id}).str("revision"))
		}
	}
	equal(t, "the acknowledged writes that the history lacks", len(written), 0)
}

func TestFaultsTheFolderIsReadOnly(t *testing.T) {
	b := newSandbox(t, smallLibrary)
	b.do("mount", "--bind", b.dir, b.dir)
	s := b.serve()
	s.status()
	b.do("mount", "-o", "remount,bind,ro", b.dir)
	s.wantNoWrite("read_only", "read-only volume", "Mount it writable")
	s.fail("read_only", "delete_document", args{"slug": "owl", "confirm": true})
	wantSlugs(t, s.found("hoot"), "owl")
	b.wantOnly(smallLibrary)
	b.do("mount", "-o", "remount,bind,rw", b.dir)
	s.wantRecovered()
}

func TestFaultsTheStateIsReadOnly(t *testing.T) {
	b := newSandbox(t, smallLibrary)
	b.run("index")
	b.do("mount", "--bind", b.home, b.home)
	b.do("mount", "-o", "remount,bind,ro", b.home)
	s := b.serve()
	s.wantNoWrite("unavailable", "writable")
	b.wantOnly(smallLibrary)
	b.do("mount", "-o", "remount,bind,rw", b.home)
	s.wantRecovered()
}

func TestFaultsTheVolumeIsUnmountedAndReturns(t *testing.T) {
	b := newSandbox(t, nil)
	volume := &library{t: t, dir: t.TempDir()}
	for name, text := range smallLibrary {
		volume.write(name, text)
	}
	b.do("mount", "--bind", volume.dir, b.dir)
	s := b.serve()
	s.status()
	b.do("umount", "--lazy", b.dir)
	b.run("index")
	s.call("list_documents", nil).wantWarning("not mounted")
	contains(t, s.fail("unavailable", "create_document", args{"title": "New", "markdown": "x"}), "Mount it")
	contains(t, s.fail("unavailable", "update_document", args{"slug": "owl", "append": "x"}), "Mount it")
	b.wantOnly(nil)
	b.do("mount", "--bind", volume.dir, b.dir)
	s.wantNoDeletion("owl")
	s.wantRecovered()
	volume.save("back.md", "Walrus.\n")
	s.awaitFound("walrus", "back")
}

func TestFaultsWatchesRunOutAndReturn(t *testing.T) {
	for limit, few := range map[string]string{"max_inotify_watches": "2", "max_inotify_instances": "0"} {
		t.Run(limit, func(t *testing.T) {
			b := newSandbox(t, files{"a/b/c/owl.md": "Hoot.\n"})
			set := func(value string) { b.do("sh", "-c", `echo "$0" > /proc/sys/user/`+limit, value) } // the sandbox's own limit
			set(few)
			s := b.serve()
			s.status().want(args{"watching": "polling"})
			contains(t, s.status().str("warnings.0"), "polled", "fs.inotify."+strings.Replace(limit, "inotify", "user", 1))
			b.save("a/b/c/owl.md", "Screech.\n")
			// Shorter than the pause between the walks behind working events.
			waitUpTo(t, 20*time.Second, "an edit in a folder without a watch", func() bool { return len(s.found("screech")) == 1 })
			set("100")
			eventually(t, "events to be used again", func() bool { return s.status().get("watching") == "events" })
			s.status().wantNoWarning()
			b.save("a/b/c/owl.md", "Walrus.\n")
			waitUpTo(t, 20*time.Second, "an edit in a watched folder", func() bool { return len(s.found("walrus")) == 1 })
		})
	}
}
