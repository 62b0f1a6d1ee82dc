package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"
)

// report takes the first contender to be mdbot.
func report(notes int, about description, contenders []contender, times []time.Duration) error {
	fmt.Printf("%d chunks, %d tokens, the longest %d; %d cores; %s\n\n", notes, about.Tokens, about.Longest, runtime.NumCPU(), about.Versions)
	fmt.Println("| | Seconds | Chunks a second | Tokens a second | mdbot's speed in comparison |\n|---|---|---|---|---|")
	for i, c := range contenders {
		seconds := times[i].Seconds()
		fmt.Printf("| %s | %.2f | %.1f | %.0f | %.2f× |\n", c.name, seconds, float64(notes)/seconds, float64(about.Tokens)/seconds, seconds/times[0].Seconds())
	}
	if times[0] > slices.Min(times) {
		return errors.New("mdbot is slower than fastembed at its best")
	}
	return nil
}
