package markdown

import (
	"fmt"
	"strconv"
	"strings"
)

// Difference is how two texts differ, by line.
type Difference struct {
	Unified              string // hunks only, with LF line ends and three lines of context
	Additions, Deletions int
}

const contextLines = 3

// Diff compares two texts. Whether a line ends in LF or CRLF makes no difference.
func Diff(before, after string) Difference {
	oldLines, newLines := splitLines(ToLF(before)), splitLines(ToLF(after))
	changes := changesBetween(oldLines, newLines)
	var diff Difference
	for _, c := range changes {
		diff.Deletions += c.old.End - c.old.Start
		diff.Additions += c.new.End - c.new.Start
	}
	// go-udiff's own formatter counts lines from the top for every change, which is quadratic.
	var out strings.Builder
	for len(changes) > 0 {
		n := 1
		for n < len(changes) && changes[n].old.Start-changes[n-1].old.End <= 2*contextLines {
			n++
		}
		writeHunk(&out, changes[:n], oldLines, newLines)
		changes = changes[n:]
	}
	diff.Unified = out.String()
	return diff
}

func writeHunk(out *strings.Builder, changes []change, oldLines, newLines []string) {
	first, last := changes[0], changes[len(changes)-1]
	before, after := min(contextLines, first.old.Start), min(contextLines, len(oldLines)-last.old.End)
	fmt.Fprintf(out, "@@ -%s +%s @@\n",
		hunkRange(first.old.Start-before, last.old.End+after), hunkRange(first.new.Start-before, last.new.End+after))
	at := first.old.Start - before
	for _, c := range changes {
		writeDiffLines(out, ' ', oldLines[at:c.old.Start])
		writeDiffLines(out, '-', oldLines[c.old.Start:c.old.End])
		writeDiffLines(out, '+', newLines[c.new.Start:c.new.End])
		at = c.old.End
	}
	writeDiffLines(out, ' ', oldLines[at:at+after])
}

func hunkRange(start, end int) string {
	switch end - start {
	case 0:
		return strconv.Itoa(start) + ",0"
	case 1:
		return strconv.Itoa(end)
	default:
		return fmt.Sprintf("%d,%d", start+1, end-start)
	}
}

func writeDiffLines(out *strings.Builder, mark byte, lines []string) {
	for _, line := range lines {
		out.WriteByte(mark)
		out.WriteString(line)
		if !endsLine(line) {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
