package backup

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mdbot/mdbot/internal/fault"
	"github.com/mdbot/mdbot/services/library/internal/catalog"
	"github.com/mdbot/mdbot/services/library/internal/folder"
	"github.com/mdbot/mdbot/services/library/internal/history"
	"github.com/mdbot/mdbot/services/library/internal/ledger"
	"github.com/mdbot/mdbot/services/library/internal/review"
)

type exporter struct {
	*ledger.Ledger
	out *tar.Writer
	sum checksum
	// written has the revision at which each document went into the stream.
	written map[string]string
}

// Export takes no lock. The versions are listed before the files are read, so a change made meanwhile
// is at worst an outside edit to the library that the stream is restored to.
func Export(ctx context.Context, from *ledger.Ledger, reviews *review.Store, to io.Writer) error {
	// The reviews go first, so that the versions which they name are all there.
	dump, err := reviews.Dump(ctx)
	if err != nil {
		return err
	}
	e := exporter{from, tar.NewWriter(to), newChecksum(), map[string]string{}}
	entries, err := e.listVersions(ctx)
	if err != nil {
		return err
	}
	if err := e.Folder.Belongings(e.addBelonging); err != nil {
		return err
	}
	if err := e.addHistory(ctx, entries); err != nil {
		return err
	}
	if err := e.addReviews(dump); err != nil {
		return err
	}
	if err := e.addBytes(checksumFile, []byte(e.sum.text())); err != nil {
		return err
	}
	return e.out.Close()
}

func (e exporter) addReviews(dump *review.Dump) error {
	if dump == nil {
		return nil
	}
	encoded, err := json.Marshal(dump)
	if err != nil {
		return err
	}
	return e.addBytes(reviewsFile, encoded)
}

func (e exporter) listVersions(ctx context.Context) ([]catalog.Entry, error) {
	var paths []string
	if err := e.Catalog.Stamps(ctx, func(path, _ string, _ catalog.State) { paths = append(paths, path) }); err != nil {
		return nil, err
	}
	slices.Sort(paths)
	documents, err := e.Catalog.Documents(ctx, paths...)
	entries := make([]catalog.Entry, len(paths))
	for i := 0; i < len(paths) && err == nil; i++ {
		entries[i].Document = documents[paths[i]]
		entries[i].Versions, _, err = e.Catalog.Versions(ctx, entries[i].ID, entries[i].VersionID, catalog.Page{Limit: math.MaxInt32})
		slices.Reverse(entries[i].Versions)
	}
	return entries, err
}

func (e exporter) add(header *tar.Header, content io.Reader) error {
	header.Format = tar.FormatPAX // it keeps any name, and fractions of seconds
	if err := e.out.WriteHeader(header); err != nil {
		return err
	}
	e.sum.begin(header)
	_, err := io.CopyN(io.MultiWriter(e.out, e.sum), content, header.Size)
	return err
}

func (e exporter) addBytes(name string, content []byte) error {
	return e.add(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(content)), ModTime: time.Now().Truncate(time.Second)}, bytes.NewReader(content))
}

func (e exporter) addBelonging(root *os.Root, entry string, info fs.FileInfo) (err error) {
	header := &tar.Header{Name: documentsDir + entry, Mode: int64(info.Mode().Perm()), ModTime: info.ModTime()}
	switch {
	case info.IsDir():
		header.Typeflag, header.Name = tar.TypeDir, header.Name+"/"
		return e.add(header, nil)
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := root.Readlink(entry)
		if inside, ok := e.Folder.Relative(target); ok && filepath.IsAbs(target) {
			target, err = filepath.Rel(path.Dir(entry), inside)
		}
		if header.Typeflag, header.Linkname = tar.TypeSymlink, filepath.ToSlash(target); err != nil || !staysInside(entry, header.Linkname) {
			return nil // it is no part of the library
		}
		return e.add(header, nil)
	case !info.Mode().IsRegular():
		return nil
	}
	err = e.addFile(root, entry, header)
	if _, ofFile := errors.AsType[*fs.PathError](err); ofFile || errors.Is(err, io.EOF) {
		return fault.New(fault.Unavailable, "%s could not be read whole (%v), so there is no backup", entry, err).Then("Check its permissions, and try again")
	}
	return err
}

func staysInside(link, target string) bool {
	return !path.IsAbs(target) && filepath.IsLocal(path.Join(path.Dir(link), target))
}

func (e exporter) addFile(root *os.Root, entry string, header *tar.Header) error {
	file, err := root.Open(entry)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if header.Size = info.Size(); !folder.IsDocumentName(info.Name()) || folder.CheckSize(entry, info.Size()) != nil {
		return e.add(header, file)
	}
	raw, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	header.Size, e.written[entry] = int64(len(raw)), history.Revision(raw)
	return e.add(header, bytes.NewReader(raw))
}

func (e exporter) addHistory(ctx context.Context, entries []catalog.Entry) error {
	var journal bytes.Buffer
	var expired []string
	added := map[string]bool{}
	for _, entry := range entries {
		var previous []byte
		for _, version := range history.Records(entry.Document, entry.Versions) {
			if err := json.NewEncoder(&journal).Encode(version); err != nil {
				return err
			}
			if added[version.Revision] || version.Revision == catalog.Purged || !entry.Archived && entry.State == catalog.Present && e.written[entry.Path] == version.Revision {
				continue
			}
			raw, err := e.Bytes(ctx, entry.Document, version.Revision)
			switch {
			case errors.Is(err, history.ErrExpired):
				expired = append(expired, version.Revision)
				continue
			case errors.Is(err, history.ErrLost):
				// One lost text must not make every later backup impossible.
				slog.WarnContext(ctx, "a backup lacks the text of a version", "cause", err)
				continue
			case err != nil:
				return err
			}
			added[version.Revision] = true
			if err := e.addText(version.Revision, raw, previous); err != nil {
				return err
			}
			previous = raw
		}
	}
	if len(expired) > 0 {
		if err := e.addBytes(expiredFile, []byte(strings.Join(expired, "\n"))); err != nil {
			return err
		}
	}
	return e.addBytes(versionsFile, journal.Bytes())
}

func (e exporter) addText(revision string, raw, previous []byte) error {
	const tarBlock = 512
	name := snapshotsDir + history.SnapshotName(revision)
	if delta := history.Delta(previous, raw); len(raw) > tarBlock && len(delta) < len(raw)/2 {
		name, raw = name+deltaSuffix, delta
	}
	return e.addBytes(name, history.Pack(raw))
}
