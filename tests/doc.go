// Package tests drives the built mdbot binary from outside, as clients and people do. It imports none
// of the product's code.
//
// Two tests need more than Go: the TypeScript client runs after "npm ci" in tests/client, and real
// libraries are read from the folders that MDBOT_TEST_LIBRARIES lists.
// After a change to a tool's definition, run "go test ./tests -run ToolList -update".
package tests
