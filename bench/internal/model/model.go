// Package model lends mdbot's embedding model to the programs that use Python's fastembed, so that
// every side of a benchmark runs the same file.
package model

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
)

// FastembedName is what fastembed calls the model.
const FastembedName = "sentence-transformers/all-MiniLM-L6-v2"

// Folder is where `mdbot model install` put the model.
type Folder string

// Flag declares the command-line flag that names the folder.
func Flag() *Folder {
	folder := new(Folder)
	flag.Func("models", "the `folder` that mdbot model install filled", func(path string) error {
		absolute, err := filepath.Abs(path)
		*folder = Folder(absolute)
		return err
	})
	return folder
}

// Env is the variable that points mdbot at the folder.
func (f Folder) Env() string { return "MDBOT_MODEL_DIR=" + string(f) }

// FillFastembedCache lays the model out in cache as if fastembed had downloaded it. Run fastembed with
// HF_HUB_OFFLINE=1, so that it cannot fall back on another copy.
func (f Folder) FillFastembedCache(cache string) error {
	repository := filepath.Join(cache, "models--Qdrant--all-MiniLM-L6-v2-onnx")
	revision := strings.Repeat("0", 40)
	snapshot := filepath.Join(repository, "snapshots", revision)
	files := map[string][]byte{
		filepath.Join(repository, "refs", "main"): []byte(revision),
		// This overrides the 128 tokens of tokenizer.json with the 256 that mdbot reads.
		filepath.Join(snapshot, "tokenizer_config.json"): []byte(`{"model_max_length": 256}`),
	}
	for _, name := range []string{"onnx/model.onnx", "tokenizer.json"} {
		content, err := os.ReadFile(filepath.Join(string(f), "Xenova", "all-MiniLM-L6-v2", name))
		if err != nil {
			return err
		}
		files[filepath.Join(snapshot, filepath.Base(name))] = content
	}
	for path, content := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
