// This keeps "./..." out of node_modules, where a package ships Go files.
module github.com/mdbot/mdbot/packaging
