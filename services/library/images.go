package library

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/mdbot/mdbot/internal/fault"
	"github.com/mdbot/mdbot/internal/picture"
	"github.com/mdbot/mdbot/internal/slug"
	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
	"github.com/mdbot/mdbot/services/library/internal/folder"
	"github.com/mdbot/mdbot/services/library/internal/ledger"
)

// In base64 this stays under 5 MB, which is what some models take at most.
const maxImageBytes = 3_500_000

// GetImage goes by the file's bytes for its type, since a client that is told a wrong one may fail the whole conversation.
func (s *Service) GetImage(_ context.Context, req *mdbotv1.GetImageRequest) (*mdbotv1.GetImageResponse, error) {
	file, err := s.findImage(req.GetPath())
	if err != nil {
		return nil, err
	}
	read, err := s.folder.Read(file)
	switch {
	case errors.Is(err, folder.ErrMissing):
		return nil, ledger.Vanished(file)
	case fault.Is(err, fault.TooLarge), len(read.Raw) > maxImageBytes:
		return nil, fault.New(fault.TooLarge, "%s is over the limit of 3.5 MB for an image", file).Then("Ask the user for a smaller copy")
	case err != nil:
		return nil, err
	}
	kind := http.DetectContentType(read.Raw)
	if strings.HasPrefix(kind, "text/") && strings.EqualFold(path.Ext(file), ".svg") && bytes.Contains(read.Raw, []byte("<svg")) {
		kind = picture.SVG
	}
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp", picture.SVG}, kind) {
		return nil, fault.New(fault.NotText, "%s is not a PNG, JPEG, GIF, WebP or SVG image", file).Then("Ask the user for a copy in one of those formats")
	}
	return &mdbotv1.GetImageResponse{Path: file, MimeType: kind, Content: read.Raw}, nil
}

// findImage also takes the unique end of a path, which is how embeds name images.
func (s *Service) findImage(given string) (string, error) {
	name, err := s.parse(given)
	if err != nil {
		return "", err
	}
	if file, err := s.folder.LocateImage(string(name)); err != nil || s.folder.Has(file) {
		return file, err
	}
	var found []string
	ending := "/" + slug.Fold(string(name))
	for _, file := range s.attachments.List(attachmentsMaxAge).Paths {
		if strings.HasSuffix("/"+slug.Fold(file), ending) {
			found = append(found, file)
		}
	}
	switch len(found) {
	case 0:
		return "", fault.New(fault.NotFound, "There is no image %q", given).Then("Give its path from the library's root, or just its file name, without percent-encoding")
	case 1:
		return s.folder.LocateImage(found[0])
	}
	return "", fault.New(fault.Ambiguous, "%q fits several images", given).Then("Pass one of these as slug: %s", strings.Join(found[:min(len(found), maxCandidates)], ", "))
}
