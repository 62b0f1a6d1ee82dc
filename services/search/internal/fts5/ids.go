package fts5

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mdbot/mdbot/services/search/internal/index"
)

// idList is the argument for json_each.
func idList(ids []index.ID) string {
	list := []byte{'['}
	for i, id := range ids {
		if i > 0 {
			list = append(list, ',')
		}
		list = strconv.AppendInt(list, int64(id), 10)
	}
	return string(append(list, ']'))
}

// parseIDs reads the result of group_concat into a sorted list, as union and intersection take it.
func parseIDs(list string) ([]index.ID, error) {
	if list == "" {
		return nil, nil
	}
	ids := make([]index.ID, 0, strings.Count(list, ",")+1)
	for digits := range strings.SplitSeq(list, ",") {
		id, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			return nil, err
		}
		ids = append(ids, index.ID(id))
	}
	slices.Sort(ids)
	return ids, nil
}

func union(a, b []index.ID) []index.ID {
	all := make([]index.ID, 0, max(len(a), len(b)))
	for len(a) > 0 && len(b) > 0 {
		lowest := min(a[0], b[0])
		all = append(all, lowest)
		if a[0] == lowest {
			a = a[1:]
		}
		if b[0] == lowest {
			b = b[1:]
		}
	}
	return append(append(all, a...), b...)
}

func intersection(a, b []index.ID) []index.ID {
	var both []index.ID
	for _, id := range a {
		if _, found := slices.BinarySearch(b, id); found {
			both = append(both, id)
		}
	}
	return both
}
