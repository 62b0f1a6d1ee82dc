// Package clip shortens text for a reply or a message.
package clip

import "strings"

// To cuts a text that is longer than maxBytes at a character, and marks the cut.
func To(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}
