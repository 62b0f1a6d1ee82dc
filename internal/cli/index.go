package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"github.com/mdbot/mdbot/internal/suite"
	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
)

func indexCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "index",
		Short: "Bring the indexes up to date, and exit",
		Long: `Bring the indexes up to date, report the files that had to be skipped, and exit.
Servers do this by themselves; run it to do the work ahead of time.`,
		Args: cobra.NoArgs,
	}
	rebuild := cmd.Flags().Bool("rebuild", false, "check for damage, and derive everything from the files again; history is kept")
	asJSON := cmd.Flags().Bool("json", false, "print the library's status as JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		services, err := open(cmd, forPeople)
		if err != nil {
			return err
		}
		defer closeSoon(services)
		if err := updateIndexes(cmd, services, *rebuild); err != nil {
			return err
		}
		status, err := services.Status(cmd.Context())
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, status)
		}
		printStatus(cmd.OutOrStdout(), status)
		return nil
	}
	return cmd
}

func printStatus(out io.Writer, status suite.Status) {
	fmt.Fprintf(out, "Documents indexed: %d (%.1f MB) in %s\n", status.DocumentCount, float64(status.SizeBytes)/1e6, status.Folder)
	for _, file := range status.Skipped {
		fmt.Fprintf(out, "Skipped %s: %s\n", file.Path, file.Reason)
	}
	if more := int(status.SkippedCount) - len(status.Skipped); more > 0 {
		fmt.Fprintf(out, "Skipped %d more\n", more)
	}
	for _, warning := range status.Warnings {
		fmt.Fprintln(out, "Warning:", warning)
	}
}

// updateIndexes shows its progress on standard error.
func updateIndexes(cmd *cobra.Command, services *suite.Embedded, rebuild bool) error {
	defer showProgress(cmd.Context(), services)()
	if rebuild {
		if _, err := services.Library.Scan(cmd.Context(), &mdbotv1.ScanRequest{Rebuild: true}); err != nil {
			return err
		}
	}
	// This starts the library's opening scan, if there has been none, and follows it.
	_, err := services.Search.UpdateIndex(cmd.Context(), &mdbotv1.UpdateIndexRequest{Rebuild: rebuild})
	return err
}

// showProgress rewrites one line on a terminal, and adds a line now and then elsewhere.
func showProgress(ctx context.Context, services *suite.Embedded) (stop func()) {
	interval, format, end := time.Second, "%s\n", ""
	if isatty.IsTerminal(os.Stderr.Fd()) {
		interval, format, end = 200*time.Millisecond, "\r\x1b[K%s", "\r\x1b[K"
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(interval):
			}
			if status, err := services.Status(ctx); err == nil {
				fmt.Fprintf(os.Stderr, format, fmt.Sprintf("Read %d of %d changed files; indexed %d of %d documents",
					status.Index.ScannedFiles, status.Index.FilesToScan, status.Index.IndexedDocuments, status.DocumentCount))
			}
		}
	}()
	return func() {
		cancel()
		<-done
		fmt.Fprint(os.Stderr, end)
	}
}
