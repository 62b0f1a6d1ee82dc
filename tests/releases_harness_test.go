package tests

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// pack keeps a folder's files with their modes and times, and nothing of their owner. It fails if one of them,
// unpacked if need be, holds a private text.
func pack(t *testing.T, dir, archive string, private ...string) {
	t.Helper()
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level exists
	writer := tar.NewWriter(packer)
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		must(t, err)
		content, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		for _, text := range private {
			if bytes.Contains(unpacked(content), []byte(text)) {
				t.Fatalf("%s holds %s", name, text)
			}
		}
		must(t, writer.WriteHeader(&tar.Header{Name: name, Size: info.Size(), Mode: int64(info.Mode().Perm()), ModTime: info.ModTime(), Format: tar.FormatPAX}))
		_, err = writer.Write(content)
		return err
	}))
	must(t, errors.Join(writer.Close(), packer.Close(), os.MkdirAll(filepath.Dir(archive), 0o755), os.WriteFile(archive, packed.Bytes(), 0o644)))
}

func unpacked(content []byte) []byte {
	if reader, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
		content, _ = io.ReadAll(reader) // what it has read is enough
	}
	return content
}

func unpack(t *testing.T, archive string) (dir string) {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	packed, err := os.ReadFile(archive)
	must(t, err)
	for reader := tar.NewReader(bytes.NewReader(unpacked(packed))); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return dir
		}
		must(t, err)
		content, err := io.ReadAll(reader)
		file := filepath.Join(dir, header.Name)
		must(t, errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, content, fs.FileMode(header.Mode)), os.Chtimes(file, header.ModTime, header.ModTime)))
	}
}

// sharedWith drops the fields that an earlier release did not have.
func sharedWith(earlier, value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields, _ := earlier.(map[string]any)
		kept := map[string]any{}
		for name := range fields {
			kept[name] = sharedWith(fields[name], value[name])
		}
		return kept
	case []any:
		items, _ := earlier.([]any)
		for i := range min(len(items), len(value)) {
			value[i] = sharedWith(items[i], value[i])
		}
	}
	return value
}

// without drops the fields of those names, at any depth.
func without(names string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range strings.Fields(names) {
			delete(value, name)
		}
		for _, field := range value {
			without(names, field)
		}
	case []any:
		for _, item := range value {
			without(names, item)
		}
	}
	return value
}
