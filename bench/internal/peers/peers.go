// Package peers says how the benchmarks run other markdown servers and call their tools. Each keeps its state
// in the home that it is given, and stays offline.
package peers

import (
	"flag"
	"os"
	"path/filepath"
)

// The peers' names.
const (
	QmdName         = "qmd"
	BasicMemoryName = "basic-memory"
	VaultName       = "markdown-vault-mcp"
)

// Programs holds the path of each peer. An empty one is left out of a run.
type Programs struct {
	Qmd         Qmd
	BasicMemory BasicMemory
	Vault       Vault
}

// Flags declares the command-line flags that name the peers.
func Flags() *Programs {
	p := new(Programs)
	flag.StringVar((*string)(&p.Qmd), QmdName, "", "the absolute `path` of qmd, which needs Node 22 first on PATH")
	flag.StringVar((*string)(&p.BasicMemory), BasicMemoryName, "", "the absolute `path` of basic-memory")
	flag.StringVar((*string)(&p.Vault), VaultName, "", "the absolute `path` of markdown-vault-mcp")
	return p
}

// FastembedCache is where a Python peer with a model looks for it.
func FastembedCache(home string) string { return filepath.Join(home, "fastembed") }

func pythonEnv(home string) []string {
	return append(os.Environ(), "HOME="+home, "XDG_CONFIG_HOME=", "XDG_CACHE_HOME=", "XDG_DATA_HOME=",
		"HF_HUB_OFFLINE=1", "HF_HUB_DISABLE_TELEMETRY=1", "FASTMCP_CHECK_FOR_UPDATES=off")
}
