//go:build linux

package main

// docsQueries are keyword searches as someone would put them to the PowerShell documentation: names of
// commands, rare words, and topics made of words that most pages hold.
var docsQueries = []string{
	"Get-ChildItem", "Invoke-RestMethod", "ForEach-Object parallel", "Select-String", "Set-ExecutionPolicy",
	"ConvertTo-Json depth", "Start-Transcript", "New-PSDrive", "PSScriptRoot", "ErrorActionPreference",
	"splatting", "ternary", "kerberos", "telemetry", "runspace", "symlink", "clipboard", "encoding", "credential", "registry",
	"execution policy", "regular expression", "background jobs", "module manifest", "environment variables",
	"scheduled task", "event log", "here string", "tab completion", "certificate store",
	"remote session credential", "hash table splatting", "error handling try catch", "pipeline input parameter",
	"read file line by line", "install on ubuntu", "sort objects by property", "export csv delimiter",
	"comment based help", "compress zip archive",
}

// vaultQueries are the same for a community's notes on Obsidian.
var vaultQueries = []string{
	"dataview", "templater", "excalidraw", "zettelkasten", "kanban", "zotero", "pandoc", "mermaid", "readwise", "latex",
	"vim", "calendar", "flashcards", "backlinks", "transclusion", "theme", "plugin", "sync", "canvas", "frontmatter",
	"daily notes", "spaced repetition", "graph view", "css snippets", "digital garden", "task management",
	"dark theme", "mobile app", "pdf annotation", "git backup",
	"publish notes website", "academic writing citations", "habit tracker template", "minimal theme settings",
	"import from notion", "dungeons and dragons", "maps of content", "how to write a plugin",
	"keyboard shortcuts hotkeys", "embed youtube video",
}
