package wordpiece

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzTokens(f *testing.F) {
	f.Add("Abba, bé[SEP]绿\u200b a\u0301b ab##a", "c b")
	vocabulary := strings.Fields("[UNK] [CLS] [SEP] [PAD] [MASK] a b ab ##a ##b ##ba ##e , # 绿")
	tokenizer, err := FromList([]byte(strings.Join(vocabulary, "\n")))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		ids := func(text string) (all []int32) {
			last := 0
			tokenizer.Tokenize(text, func(id int32, start int) bool {
				if start < last || start >= len(text) || int(id) >= len(vocabulary) || utf8.ValidString(text) && !utf8.RuneStart(text[start]) {
					t.Fatalf("the token %d of %q is at %d, after one at %d", id, text, start, last)
				}
				all, last = append(all, id), start
				return true
			})
			return all
		}
		whole := ids(first + " " + second)
		if apart := slices.Concat(ids(first), ids(second)); !slices.Equal(whole, apart) {
			t.Fatalf("together they are %v, and apart %v", whole, apart)
		}
		want := slices.Concat([]int32{tokenizer.First}, whole[:min(len(whole), 4)], []int32{tokenizer.Last})
		if got := tokenizer.Encode(first+" "+second, 6); !slices.Equal(got, want) {
			t.Fatalf("the input is %v, not %v", got, want)
		}
	})
}
