package tests

import (
	"fmt"
	"testing"
)

func shelf(t *testing.T) *server {
	t.Helper()
	l := newLibrary(t, files{
		"work/plan.md":     "---\ntitle: Zeal\ntags: [Todo, area/east]\ncreated: 2003-01-01\n---\nOne two.\n",
		"work/old/memo.md": "---\ntitle: apple\ntags: [todo]\naliases: [Reminder]\ncreated: 2001-01-01\n---\n",
		"workshop/saw.md":  "---\ntitle: Mitre\nproject: Shed\ntags: [areas]\ncreated: 2004-01-01\n---\n",
		"loose.md":         "---\ntitle: Kite\ncreated: 2002-01-01\n---\n#todo\n",
	})
	for i, name := range []string{"workshop/saw.md", "work/plan.md", "loose.md", "work/old/memo.md"} {
		l.setModified(name, fmt.Sprintf("202%d-01-01", i))
	}
	return l.serve()
}

func TestListDocumentsFiltersAndSorts(t *testing.T) {
	t.Parallel()
	s := shelf(t)
	const plan, memo, saw, loose = "work/plan", "work/old/memo", "workshop/saw", "loose"
	for _, c := range []struct {
		filter args
		want   []string
	}{
		{nil, []string{memo, loose, plan, saw}},
		{args{"sort_by": "modified"}, []string{memo, loose, plan, saw}},
		{args{"sort_by": "created"}, []string{saw, plan, loose, memo}},
		{args{"sort_by": "title"}, []string{memo, loose, saw, plan}},
		{args{"project": "work"}, []string{memo, plan}},
		{args{"project": "Shed"}, []string{saw}},
		{args{"tags": []string{"TODO"}}, []string{memo, loose, plan}},
		{args{"tags": []string{"todo", "#area"}}, []string{plan}},
		{args{"tags": []string{"area"}}, []string{plan}},
		{args{"folder": "work"}, []string{memo, plan}},
		{args{"query": "zeal"}, []string{plan}},
		{args{"query": "old"}, []string{memo}},
		{args{"query": "reminder"}, []string{memo}},
		{args{"query": "%"}, nil},
	} {
		r := s.call("list_documents", c.filter).want(args{"total": len(c.want)})
		equal(t, fmt.Sprint(c.filter), r.column("documents", "slug"), c.want)
	}
	s.call("list_documents", args{"query": "zeal"}).want(args{"documents.0": args{
		"slug": plan, "title": "Zeal", "project": "work", "tags": []string{"Todo", "area/east"}, "word_count": 2,
		"modified_at": "2021-01-01T12:00:00Z", "created_at": "2003-01-01T00:00:00Z",
	}})
}

func TestListFolders(t *testing.T) {
	t.Parallel()
	s := shelf(t)
	s.call("list_documents", args{"folder": "/"}).want(args{"folders": []args{{"name": "work", "document_count": 2}, {"name": "workshop", "document_count": 1}}})
	s.call("list_documents", args{"folder": "work/"}).want(args{"folders": []args{{"name": "old", "document_count": 1}}})
}

func TestListProjectsAndTags(t *testing.T) {
	t.Parallel()
	s := shelf(t)
	s.call("list_projects", nil).want(args{"total": 2, "projects": []args{
		{"name": "Shed", "document_count": 1, "last_modified": "2020-01-01T12:00:00Z"},
		{"name": "work", "document_count": 2, "last_modified": "2023-01-01T12:00:00Z"},
	}})
	s.call("list_projects", args{"limit": 1, "offset": 1}).want(args{"total": 2, "projects.0.name": "work"})
	s.call("list_tags", args{"limit": 1}).want(args{"total": 3, "tags": []args{{"tag": "todo", "count": 3}}})
	s.call("list_tags", args{"project": "Shed"}).want(args{"tags": []args{{"tag": "areas", "count": 1}}})
}

// numberedNotes has the slugs note-00000 and up.
func numberedNotes(count int) files {
	notes := files{}
	for i := range count {
		notes[fmt.Sprintf("note-%05d.md", i)] = fmt.Sprintf("Common entry number%d.\n", i)
	}
	return notes
}

func TestListsComeInPages(t *testing.T) {
	t.Parallel()
	_, s := serve(t, numberedNotes(130))
	for _, c := range []struct {
		tool, list string
		arguments  args
		length     int
	}{
		{"list_documents", "documents", nil, 20},
		{"list_documents", "documents", args{"limit": 1000}, 100},
		{"list_documents", "documents", args{"offset": 125}, 5},
		{"list_documents", "documents", args{"offset": 999}, 0},
		{"search", "results", args{"query": "common"}, 10},
		{"search", "results", args{"query": "common", "limit": 1000}, 50},
		{"search", "results", args{"query": "common", "offset": 125}, 5},
	} {
		r := s.call(c.tool, c.arguments).want(args{"total": 130})
		equal(t, fmt.Sprint(c.tool, c.arguments), len(r.column(c.list, "slug")), c.length)
		contains(t, r.text, "130")
	}
	seen := map[string]bool{}
	for offset := 0; offset < 130; offset += 50 {
		for _, slug := range s.call("search", args{"query": "common", "limit": 50, "offset": offset}).column("results", "slug") {
			seen[slug] = true
		}
	}
	equal(t, "documents across the pages of equal scores", len(seen), 130)
}
