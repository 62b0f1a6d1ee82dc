// Titles checks that a search for each unique title finds its document first, in the vault and the docs
// library of a folder.
//
//	go run ./bench/titles [-mdbot bin/mdbot] FOLDER
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/mdbot/mdbot/bench/internal/corpus"
	"github.com/mdbot/mdbot/bench/internal/mdbot"
	"github.com/mdbot/mdbot/bench/internal/stdio"
)

func main() {
	log.SetFlags(0)
	binary := mdbot.Flag()
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: titles [flags] FOLDER, where FOLDER holds data/vault.tar.xz and data/docs.tar.xz")
	}
	for _, name := range []string{"docs", "vault"} {
		if err := check(*binary, flag.Arg(0), name); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

func check(binary mdbot.Binary, shared, name string) error {
	work, err := os.MkdirTemp("", "mdbot-titles")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	library, err := corpus.Unpack(shared, name, work)
	if err != nil {
		return err
	}
	client, err := binary.Open(library, work)
	if err != nil {
		return err
	}
	defer client.Close()
	slugs, err := slugsByTitle(client)
	if err != nil {
		return err
	}
	maps.DeleteFunc(slugs, func(_ string, titled []string) bool { return len(titled) > 1 })

	misses := 0
	for _, title := range slices.Sorted(maps.Keys(slugs)) {
		var reply mdbot.SearchReply
		if _, err := client.Call(mdbot.Search(title, "fulltext"), &reply); err != nil {
			return err
		}
		if len(reply.Results) == 0 || reply.Results[0].Slug != slugs[title][0] {
			misses++
			fmt.Printf("%q does not find %s first\n", title, slugs[title][0])
		}
	}
	fmt.Printf("%s: %d of %d unique titles come first\n", name, len(slugs)-misses, len(slugs))
	if misses > 0 {
		return fmt.Errorf("%d titles do not come first", misses)
	}
	return nil
}

func slugsByTitle(client *stdio.Client) (map[string][]string, error) {
	slugs := map[string][]string{}
	for offset := 0; ; {
		var page struct {
			Documents []struct{ Slug, Title string }
		}
		list := stdio.Call{Name: "mdbot_list_documents", Arguments: map[string]any{"sort_by": "title", "limit": 100, "offset": offset}}
		if _, err := client.Call(list, &page); err != nil || len(page.Documents) == 0 {
			return slugs, err
		}
		for _, document := range page.Documents {
			slugs[document.Title] = append(slugs[document.Title], document.Slug)
		}
		offset += len(page.Documents)
	}
}
