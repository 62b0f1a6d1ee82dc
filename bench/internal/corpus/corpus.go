// Package corpus lays the benchmarks' data out as libraries. The data is not part of the project.
package corpus

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Unpack extracts data/NAME.tar.xz of the shared folder into a new folder below work, and returns the
// root of the library in it.
func Unpack(shared, name, work string) (string, error) {
	root, err := os.MkdirTemp(work, name)
	if err != nil {
		return "", err
	}
	archive := filepath.Join(shared, "data", name+".tar.xz")
	if output, err := exec.Command("tar", "-xf", archive, "-C", root).CombinedOutput(); err != nil {
		return "", fmt.Errorf("unpack %s: %w: %s", archive, err, output)
	}
	entries, err := os.ReadDir(root)
	if err == nil && len(entries) == 1 && entries[0].IsDir() {
		root = filepath.Join(root, entries[0].Name())
	}
	return root, err
}

// Files lists the markdown files of a library in order, as paths with slashes.
func Files(library string) ([]string, error) {
	var files []string
	err := fs.WalkDir(os.DirFS(library), ".", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".md") {
			files = append(files, path)
		}
		return err
	})
	return files, err
}
