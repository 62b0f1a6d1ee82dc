package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// /proc counts processor time in these on every Linux.
const ticksPerSecond = 100

type usage struct{ cpuSeconds, residentMB float64 }

// usageByProgram adds up this process and all below it, by name. It finds nothing without Linux's /proc.
func usageByProgram() map[string]usage {
	all := map[string]usage{}
	var visit func(pid, name string)
	visit = func(pid, name string) {
		stat, _ := os.ReadFile("/proc/" + pid + "/stat")
		// The fields after the command's name, which may hold spaces: proc_pid_stat(5) numbers them from 3.
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		field := func(number int) float64 {
			value, _ := strconv.ParseFloat(fields[number-3], 64)
			return value
		}
		if len(fields) < 22 {
			return
		}
		sum := all[cmp.Or(name, "the clients")]
		sum.cpuSeconds += (field(14) + field(15) + field(16) + field(17)) / ticksPerSecond
		sum.residentMB += field(24) * float64(os.Getpagesize()) / (1 << 20)
		all[cmp.Or(name, "the clients")] = sum
		lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for child := range strings.FieldsSeq(string(children)) {
				visit(child, cmp.Or(name, programOf(child)))
			}
		}
	}
	visit("self", "")
	return all
}

func programOf(pid string) string {
	line, _ := os.ReadFile("/proc/" + pid + "/cmdline")
	words := strings.Split(string(line), "\x00")
	if at := slices.Index(words, "serve"); at > 0 {
		return words[at+1]
	}
	name, _, _ := strings.Cut(words[0], " ")
	return filepath.Base(name)
}

// printUsage lists the busiest program first.
func printUsage(before, after map[string]usage, took time.Duration) {
	cores := func(name string) float64 { return (after[name].cpuSeconds - before[name].cpuSeconds) / took.Seconds() }
	fmt.Println("| Program | Cores used | Resident, its processes added up |\n|---|---|---|")
	for _, name := range slices.SortedFunc(maps.Keys(after), func(a, b string) int { return cmp.Compare(cores(b), cores(a)) }) {
		fmt.Printf("| %s | %.2f | %.0f MB |\n", name, cores(name), after[name].residentMB)
	}
}
