package embedder

import (
	"bufio"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
	"github.com/mdbot/mdbot/services/embedder/internal/modelfiles"
	"github.com/mdbot/mdbot/services/embedder/internal/onnx"
	"github.com/mdbot/mdbot/services/embedder/internal/wordpiece"
)

func TestMain(m *testing.M) {
	if slices.Equal(os.Args[1:], []string{WorkerArgument}) {
		_ = ServeWorker()
		return
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func installedModels(t *testing.T) string {
	t.Helper()
	dir := os.Getenv("MDBOT_TEST_MODEL_DIR")
	if _, err := modelfiles.FindRuntime(dir, ""); dir == "" || err != nil || !onnx.Supported {
		if os.Getenv("CI") != "" {
			t.Fatal("MDBOT_TEST_MODEL_DIR lacks the model or ONNX Runtime, or cgo is off")
		}
		t.Skip("needs cgo, and MDBOT_TEST_MODEL_DIR set to a folder that `mdbot model install` has filled")
	}
	return dir
}

// reference is what sentence-transformers makes of a text; see testdata/reference.py.
type reference struct {
	Text   string
	IDs    []int32
	Vector []byte
}

func references(t *testing.T) (all []reference) {
	t.Helper()
	file, err := os.Open("testdata/reference.jsonl.gz")
	must(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	for lines := bufio.NewScanner(unzipped); lines.Scan(); {
		var r reference
		must(t, json.Unmarshal(lines.Bytes(), &r))
		all = append(all, r)
	}
	if len(all) != 200 {
		t.Fatalf("read %d references", len(all))
	}
	return all
}

func TestTokensEqualTheReference(t *testing.T) {
	content, err := os.ReadFile(filepath.Join(installedModels(t), modelfiles.DefaultModel, "tokenizer.json"))
	must(t, err)
	fromJSON, err := wordpiece.FromJSON(content)
	must(t, err)
	var file struct {
		Model struct{ Vocab map[string]int }
	}
	must(t, json.Unmarshal(content, &file))
	list := make([]string, len(file.Model.Vocab))
	for token, id := range file.Model.Vocab {
		list[id] = token
	}
	fromList, err := wordpiece.FromList([]byte(strings.Join(list, "\r\n")))
	must(t, err)
	for _, r := range references(t) {
		for _, tokenizer := range []*wordpiece.Tokenizer{fromJSON, fromList} {
			if got := tokenizer.Encode(r.Text, 1<<20); !slices.Equal(got[1:len(got)-1], r.IDs) {
				t.Errorf("%q:\n got %v\nwant %v", r.Text, got[1:len(got)-1], r.IDs)
			}
		}
	}
}

func TestVectorsAgreeWithTheReference(t *testing.T) {
	service := New(Config{ModelsDir: installedModels(t), IdleTime: time.Minute})
	defer service.Close()
	all := references(t)
	request := &mdbotv1.EmbedRequest{Purpose: mdbotv1.Purpose_PURPOSE_BULK}
	for _, r := range all {
		request.Texts = append(request.Texts, r.Text)
	}
	reply, err := service.Embed(t.Context(), request)
	must(t, err)
	lowest := 1.0
	for i, r := range all {
		cosine := 0.0
		for j, value := range reply.GetVectors()[i].GetValues() {
			cosine += float64(value) * float64(int16(binary.LittleEndian.Uint16(r.Vector[2*j:]))) / 32767
		}
		if lowest = min(lowest, cosine); cosine < 0.999 {
			t.Errorf("%.80q: cosine %.4f", r.Text, cosine)
		}
	}
	t.Logf("the lowest cosine is %.5f", lowest)
}
