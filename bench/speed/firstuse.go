package main

import (
	"fmt"
	"os"
	"time"

	"github.com/mdbot/mdbot/bench/internal/mdbot"
	"github.com/mdbot/mdbot/bench/internal/stdio"
)

// reportFirstUse shows that mdbot answers on a library that it has never seen, while it indexes it.
func reportFirstUse(s server, w workload) error {
	home, err := os.MkdirTemp(w.work, s.name)
	if err != nil {
		return err
	}
	start := time.Now()
	client, err := stdio.Start(s.serve(w.library, home))
	if err != nil {
		return err
	}
	defer client.Close()
	if _, err := client.Call(s.read(w.files[len(w.files)-1]), nil); err != nil {
		return err
	}
	fmt.Printf("\nWith no index, counted from the start of the process:\n- the last file is read after %.0f ms\n", milliseconds(time.Since(start)))
	for time.Since(start) < time.Minute {
		var reply mdbot.SearchReply
		if _, err := client.Call(s.search(queries[0]), &reply); err != nil {
			return err
		}
		fmt.Printf("- a search gives %d results after %.0f ms (partial: %t)\n", len(reply.Results), milliseconds(time.Since(start)), reply.Partial)
		if !reply.Partial {
			return nil
		}
	}
	return fmt.Errorf("searches are still partial after %v", time.Since(start))
}
