package corpus

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// Sample copies count documents, spread evenly over a library, into the folder to.
func Sample(library, to string, count int) error {
	files, err := Files(library)
	for i := 0; i < count && err == nil; i++ {
		file := files[i*len(files)/count]
		var text []byte
		if text, err = os.ReadFile(filepath.Join(library, file)); err == nil {
			err = write(filepath.Join(to, file), text)
		}
	}
	return err
}

// Multiply fills the folder to with count documents. It goes round those of the libraries in a seeded order, with
// a folder for each round, so that any count has the same mix. Each document also gets a paragraph of another,
// since a server may store equal files once.
func Multiply(libraries []string, to string, count int) error {
	type source struct {
		path string
		text []byte
	}
	var sources []source
	for _, library := range libraries {
		files, err := Files(library)
		if err != nil {
			return err
		}
		for _, file := range files {
			text, err := os.ReadFile(filepath.Join(library, file))
			if err != nil {
				return err
			}
			sources = append(sources, source{filepath.Join(filepath.Base(library), file), text})
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	random.Shuffle(len(sources), func(i, j int) { sources[i], sources[j] = sources[j], sources[i] })
	for i := range count {
		own, paragraphs := sources[i%len(sources)], bytes.Split(sources[random.IntN(len(sources))].text, []byte("\n\n"))
		text := fmt.Appendf(nil, "%s\n\n%s\n\nNumber %d.\n", own.text, paragraphs[random.IntN(len(paragraphs))], i)
		if err := write(filepath.Join(to, fmt.Sprint("round-", i/len(sources)), own.path), text); err != nil {
			return err
		}
	}
	return nil
}

func write(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}
