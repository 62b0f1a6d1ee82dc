package main

// queries are keyword searches as someone would put them to the PowerShell documentation: names of
// commands, rare words, and topics made of words that most pages hold.
var queries = []string{
	"Get-ChildItem", "Invoke-RestMethod", "ForEach-Object parallel", "Select-String", "Set-ExecutionPolicy",
	"ConvertTo-Json depth", "Start-Transcript", "New-PSDrive", "PSScriptRoot", "ErrorActionPreference",
	"splatting", "ternary", "kerberos", "telemetry", "runspace", "symlink", "clipboard", "encoding", "credential", "registry",
	"execution policy", "regular expression", "background jobs", "module manifest", "environment variables",
	"scheduled task", "event log", "here string", "tab completion", "certificate store",
	"remote session credential", "hash table splatting", "error handling try catch", "pipeline input parameter",
	"read file line by line", "install on ubuntu", "sort objects by property", "export csv delimiter",
	"comment based help", "compress zip archive",
}
