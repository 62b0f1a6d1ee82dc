// Package mdbotv1 owns the contracts between the services: the .proto files here, and the code that `make generate` makes of them.
package mdbotv1
