package catalog

import (
	"strconv"
	"strings"
)

// Versions are numbered across the library, so the id of one document's is never valid for another.
// VersionName is how callers spell the id of a version.
func VersionName(id int64) string { return "v" + strconv.FormatInt(id, 10) }

// VersionID undoes VersionName. It is 0 for any other text.
func VersionID(name string) int64 {
	id, _ := strconv.ParseInt(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "v"), 10, 64) // no version has the id 0
	return id
}
