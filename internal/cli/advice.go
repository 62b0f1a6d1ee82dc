package cli

import (
	"strings"
	"sync"

	"github.com/mdbot/mdbot/internal/suite"
)

// The services word their advice for agents. The earlier pair counts, and each starts with a blank, so a quoted name stays.
var advice = sync.OnceValue(func() *strings.Replacer {
	pairs := []string{
		" Ask the user to run ", " Run ",
		" ask the user to run ", " run ",
		" Ask the user to choose ", " Choose ",
		" Ask the user to unlock it, or to run ", " Unlock it, or run ",
		" Ask the user to make the change, or to start MD Bot without --read-only", " Turn the setting read_only off, here or on the server",
		" Ask the user to make the change, or an admin ", " Ask an admin ",
		" Ask the user to do it", " Ask an editor to do it",
		" Ask the user for a ", " Use a ",
		" Only the user can decide to change that", " Change that first, if you mean to publish it",
		" or to set MDLIB_URL", " or set MDLIB_URL",
		" or to check MDLIB_API_KEY", " or check MDLIB_API_KEY",
		" Leave out mdlib_project", " Leave out --mdlib-project",
		" or pass mdlib_slug", " or name one page",
		" Call mdbot_sync_from_mdlib with mdlib_slug ", " Run `mdbot pull` for the page ",
		" Call mdbot_sync_from_mdlib ", " Run `mdbot pull` ",
		" as mdbot_get_feedback does", " with `mdbot review comments`",
		" mdbot_get_feedback", " `mdbot review list --all`",
		" mdbot_get_diff", " `mdbot diff`",
		" mdbot_get_document", " `mdbot get`",
		" mdbot_get_versions", " `mdbot history`",
		" mdbot_list_documents", " `mdbot list`",
		" mdbot_restore_version", " `mdbot restore`",
		" mdbot_search", " `mdbot search`",
		" mdbot_unpublish", " `mdbot publish --remove`",
	}
	for _, tool := range suite.Tools() {
		pairs = append(pairs, " "+tool.Name, " `mdbot call "+strings.TrimPrefix(tool.Name, "mdbot_")+"`")
	}
	return strings.NewReplacer(pairs...)
})

// reworded is an error or a warning as a person at the command line should read it.
func reworded(text string) string { return advice().Replace(text) }

// withRewordedNotes changes the notes above a tool's text, and nothing that comes from a document.
func withRewordedNotes(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "Warning: ") || strings.HasPrefix(line, "Proposed, not written: ") {
			lines[i] = reworded(line)
		}
	}
	return strings.Join(lines, "\n")
}
