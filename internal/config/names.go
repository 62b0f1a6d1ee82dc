package config

import (
	"context"
	"encoding/json"
	"maps"
	"strings"
	"unicode"

	"github.com/mdbot/mdbot/internal/fault"
)

// AddName lets a library be opened by name.
func (h Home) AddName(ctx context.Context, name string, l Location) error {
	unfit := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	if name == "" || name == "auto" || name[0] == '-' || strings.ContainsFunc(name, unfit) {
		return fault.New(fault.InvalidArgument, "%q cannot name a library", name).Then(`Use letters, digits, "-" and "_", and not the word auto`)
	}
	return h.locked(ctx, func() error {
		return h.editNames(func(names map[string]NamedLibrary) error {
			if taken, ok := names[name]; ok && taken.Path != l.Folder {
				return fault.New(fault.AlreadyExists, "The name %s is taken by %s", name, taken.Path).
					Then("Choose another, run `mdbot library remove %s`, or, if that folder has moved, `mdbot library reattach`", name)
			}
			names[name] = NamedLibrary{Path: l.Folder}
			return nil
		})
	})
}

// RemoveName forgets a name. The documents and their history stay.
func (h Home) RemoveName(ctx context.Context, name string) error {
	return h.locked(ctx, func() error {
		return h.editNames(func(names map[string]NamedLibrary) error {
			if _, ok := names[name]; !ok {
				return fault.New(fault.NotFound, "No library is named %q", name).Then("`mdbot library` lists the names")
			}
			delete(names, name)
			return nil
		})
	})
}

func (h Home) renameFolder(from, to string) error {
	return h.editNames(func(names map[string]NamedLibrary) error {
		for name, library := range names {
			if library.Path == from {
				names[name] = NamedLibrary{Path: to}
			}
		}
		return nil
	})
}

// editNames keeps the other settings in the file, also those that it does not know.
func (h Home) editNames(edit func(map[string]NamedLibrary) error) error {
	var settings Settings
	keys, err := h.readConfig(&settings)
	if err != nil {
		return err
	}
	names := map[string]NamedLibrary{}
	maps.Copy(names, settings.Libraries)
	if err := edit(names); err != nil || maps.Equal(names, settings.Libraries) {
		return err
	}
	rewritten := map[string]json.RawMessage{}
	maps.Copy(rewritten, keys)
	if rewritten["libraries"], err = json.Marshal(names); err != nil {
		return err
	}
	return writeJSON(realPath(h.ConfigFile()), rewritten)
}
