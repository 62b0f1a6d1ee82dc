package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const corpusFile = "corpus.jsonl.gz"

// record is a line of the corpus or of the questions.
type record struct{ ID, Title, Text string }

type question struct {
	id, text string
	// grades holds the relevant documents by id.
	grades map[string]float64
}

// set is a corpus and its judged questions.
type set struct {
	name, folder string
	questions    []question
}

// readSets reads the sets in data/ir of a folder, or else those directly in it.
func readSets(folder string) ([]set, error) {
	corpora, _ := filepath.Glob(filepath.Join(folder, "data", "ir", "*", corpusFile))
	if len(corpora) == 0 {
		corpora, _ = filepath.Glob(filepath.Join(folder, "*", corpusFile))
	}
	if len(corpora) == 0 {
		return nil, fmt.Errorf("%s has neither data/ir/*/%s nor */%[2]s", folder, corpusFile)
	}
	var sets []set
	for _, corpus := range corpora {
		folder := filepath.Dir(corpus)
		questions, err := readQuestions(folder)
		if err != nil {
			return nil, err
		}
		if len(questions) == 0 {
			return nil, fmt.Errorf("%s has no question with a relevant document", folder)
		}
		sets = append(sets, set{filepath.Base(folder), folder, questions})
	}
	return sets, nil
}

// writeLibrary writes each record of a set's corpus as ID.md, with its title as the first heading.
func writeLibrary(set, library string) error {
	file, err := os.Open(filepath.Join(set, corpusFile))
	if err != nil {
		return err
	}
	defer file.Close()
	lines, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	if err := os.Mkdir(library, 0o700); err != nil {
		return err
	}
	return eachRecord(lines, func(r record) error {
		if !filepath.IsLocal(r.ID) {
			return fmt.Errorf("the id %q is not a file name", r.ID)
		}
		return os.WriteFile(filepath.Join(library, r.ID+".md"), []byte("# "+r.Title+"\n\n"+r.Text+"\n"), 0o600)
	})
}

// readQuestions leaves out the questions without a relevant document, which no ranking can answer.
func readQuestions(set string) ([]question, error) {
	grades, err := readGrades(filepath.Join(set, "qrels.tsv"))
	if err != nil {
		return nil, err
	}
	file, err := os.Open(filepath.Join(set, "queries.jsonl"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var questions []question
	err = eachRecord(file, func(r record) error {
		if grades[r.ID] != nil {
			questions = append(questions, question{r.ID, r.Text, grades[r.ID]})
		}
		return nil
	})
	return questions, err
}

// readGrades reads rows of question, document and grade, below one row of headings.
func readGrades(path string) (map[string]map[string]float64, error) {
	table, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	grades := map[string]map[string]float64{}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		cells := strings.Fields(row)
		if len(cells) != 3 {
			return nil, fmt.Errorf("%s: the row %q does not have three cells", path, row)
		}
		grade, err := strconv.ParseFloat(cells[2], 64)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if grade <= 0 {
			continue
		}
		if grades[cells[0]] == nil {
			grades[cells[0]] = map[string]float64{}
		}
		grades[cells[0]][cells[1]] = grade
	}
	return grades, nil
}

func eachRecord(lines io.Reader, use func(record) error) error {
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var r record
		if err := decoder.Decode(&r); err != nil {
			return err
		}
		if err := use(r); err != nil {
			return err
		}
	}
	return nil
}
