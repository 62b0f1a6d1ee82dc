// Package notice owns the line that ends a cut read. The gateway writes it, and the library refuses
// to store it, so that a part of a document never replaces the whole.
package notice

import "strings"

const opening = "[MD Bot: truncated here."

// Truncated is the notice, with its advice on how to read on.
func Truncated(advice string) string { return opening + " " + advice + "]" }

// Count is how many notices a text holds.
func Count(text string) int { return strings.Count(text, opening) }
