package cli

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mdbot/mdbot/internal/config"
)

func libraryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "library",
		Short: "List libraries, name them, and reattach one that has moved",
		Args:  cobra.NoArgs,
		RunE:  listLibraries,
	}
	cmd.PersistentFlags().Bool("json", false, "print the list as JSON")
	cmd.AddCommand(&cobra.Command{
		Use: "list", Short: "List the folders that have a name or a history", Args: cobra.NoArgs, RunE: listLibraries,
	}, &cobra.Command{
		Use: "add NAME FOLDER", Short: "Name a folder, for use as --library NAME", Args: cobra.ExactArgs(2), RunE: addLibrary,
		Example: "  mdbot library add work ~/src/handbook/docs",
	}, &cobra.Command{
		Use: "remove NAME", Short: "Forget a name; the documents and their history stay", Args: cobra.ExactArgs(1), RunE: removeLibrary,
	}, &cobra.Command{
		Use: "reattach OLD NEW_FOLDER", Short: "Give a moved folder its history back", Args: cobra.ExactArgs(2), RunE: reattachLibrary,
		Long: `Give a moved folder its history back. OLD is its name or its former path.
A folder moved within one volume is recognised without this. Stop the servers that use it first.`,
		Example: "  mdbot library reattach ~/notes /mnt/archive/notes",
	})
	return cmd
}

type listedLibrary struct {
	Name    string `json:"name,omitempty"`
	Folder  string `json:"folder"`
	Missing bool   `json:"missing"`
}

func listLibraries(cmd *cobra.Command, _ []string) error {
	home, settings, err := loadSettings(cmd)
	if err != nil {
		return err
	}
	libraries := []listedLibrary{}
	for _, name := range slices.Sorted(maps.Keys(settings.Libraries)) {
		libraries = append(libraries, listedLibrary{Name: name, Folder: settings.Libraries[name].Path})
	}
	for _, known := range home.Known() {
		if !slices.ContainsFunc(libraries, func(l listedLibrary) bool { return l.Folder == known.Folder }) {
			libraries = append(libraries, listedLibrary{Folder: known.Folder})
		}
	}
	for i, library := range libraries {
		_, err := os.Stat(library.Folder)
		libraries[i].Missing = os.IsNotExist(err)
	}
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		return printJSON(cmd, map[string]any{"libraries": libraries})
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	if len(libraries) == 0 {
		fmt.Fprintln(table, "No libraries yet. Open a folder with --library FOLDER, or name one with `mdbot library add NAME FOLDER`.")
	}
	for _, library := range libraries {
		if library.Missing {
			library.Folder += " (missing; if it has moved, see `mdbot library reattach --help`)"
		}
		fmt.Fprintf(table, "%s\t%s\n", cmp.Or(library.Name, "-"), library.Folder)
	}
	return table.Flush()
}

func addLibrary(cmd *cobra.Command, args []string) error {
	home, _, err := loadSettings(cmd)
	if err != nil {
		return err
	}
	location, err := home.Locate(config.Settings{Library: cmp.Or(args[1], ".")})
	if err != nil {
		return err
	}
	if err := home.AddName(cmd.Context(), args[0], location); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "--library %s now opens %s\n", args[0], location.Folder)
	return nil
}

func removeLibrary(cmd *cobra.Command, args []string) error {
	home, _, err := loadSettings(cmd)
	if err != nil {
		return err
	}
	if err := home.RemoveName(cmd.Context(), args[0]); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Forgot the name %s. Its documents and their history are untouched.\n", args[0])
	return nil
}

func reattachLibrary(cmd *cobra.Command, args []string) error {
	home, settings, err := loadSettings(cmd)
	if err != nil {
		return err
	}
	location, err := home.Locate(config.Settings{Library: cmp.Or(args[1], ".")})
	if err != nil {
		return err
	}
	setAside, err := home.Reattach(cmd.Context(), settings, args[0], location)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s now has the history of %s\n", location.Folder, args[0])
	if setAside != "" {
		fmt.Fprintf(cmd.OutOrStdout(), "The state that it had before is kept in %s\n", setAside)
	}
	return nil
}
