package tests

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the snapshot of tools/list")

var (
	coreTools    = strings.Fields("create_document edit_document get_document list_documents list_sections search update_document")
	writingTools = strings.Fields("create_document delete_document edit_document restore_version update_document")
)

// schema does not decode if a type is a list.
type schema struct {
	Type       string
	Properties map[string]schema
	Items      *schema
	Required   []string
}

// schemas is keyed by the tools' names without their prefix.
func (s *server) schemas() map[string]schema {
	s.t.Helper()
	schemas := map[string]schema{}
	for _, tool := range s.tools() {
		var input schema
		must(s.t, json.Unmarshal([]byte(asJSON(s.t, tool.InputSchema)), &input))
		name, prefixed := strings.CutPrefix(tool.Name, "mdbot_")
		if !prefixed {
			s.t.Errorf("%s lacks the prefix", name)
		}
		schemas[name] = input
	}
	return schemas
}

func (s *server) toolNames() []string {
	s.t.Helper()
	return slices.Sorted(maps.Keys(s.schemas()))
}

func TestToolListMatchesItsSnapshot(t *testing.T) {
	t.Parallel()
	const snapshot = "testdata/tools.json"
	_, s := serve(t, nil)
	got, err := json.MarshalIndent(s.tools(), "", "  ")
	must(t, err)
	if got = append(got, '\n'); *update {
		must(t, os.WriteFile(snapshot, got, 0o644))
	}
	want, err := os.ReadFile(snapshot)
	must(t, err)
	equal(t, "tools/list (if that is meant, run with -update)", string(got), string(want))
}

func TestToolListHasThePromisedParameters(t *testing.T) {
	t.Parallel()
	_, s := serve(t, nil)
	schemas := s.schemas()
	for tool, parameters := range map[string]string{
		"list_documents":  "project tags folder query sort_by limit offset",
		"get_document":    "slug* section start_line end_line line_numbers version_id include_metadata",
		"list_sections":   "slug* max_level",
		"create_document": "title* markdown* project tags folder slug",
		"update_document": "slug* markdown append prepend section_content delete_section section title project tags add_tags remove_tags properties base_revision summary",
		"edit_document":   "slug* replace* find expected_count start_line end_line base_revision more_edits section summary dry_run",
		"delete_document": "slug* confirm*",
		"search":          "query* mode project tags limit offset include_snippets",
		"list_projects":   "limit offset",
		"list_tags":       "project limit offset",
		"get_versions":    "slug* limit offset",
		"get_diff":        "slug* from_version to_version",
		"get_context":     "query project max_tokens",
		"restore_version": "slug* version_id* confirm*",
	} {
		var required []string
		for _, parameter := range strings.Fields(parameters) {
			name, starred := strings.CutSuffix(parameter, "*")
			if _, ok := schemas[tool].Properties[name]; !ok {
				t.Errorf("%s lacks %s", tool, name)
			}
			if starred {
				required = append(required, name)
			}
		}
		equal(t, "what "+tool+" requires", sorted(schemas[tool].Required), sorted(required))
	}
}

func TestToolListKeepsToWhatEveryClientAccepts(t *testing.T) {
	t.Parallel()
	_, s := serve(t, nil)
	lacks(t, asJSON(t, s.tools()), `"$ref"`, `"anyOf"`, `"oneOf"`, `"allOf"`, `"outputSchema"`)
	var check func(path string, node schema)
	check = func(path string, node schema) {
		if node.Type == "" || node.Type == "array" && node.Items == nil {
			t.Errorf("%s lacks its type or its items", path)
		}
		if node.Items != nil {
			check(path+"[]", *node.Items)
		}
		for name, property := range node.Properties {
			check(path+"."+name, property)
		}
	}
	for name, input := range s.schemas() {
		equal(t, "the type of "+name, input.Type, "object")
		check(name, input)
	}
}

func TestToolListHintsAreTrue(t *testing.T) {
	t.Parallel()
	_, s := serve(t, nil)
	for _, tool := range s.tools() {
		name, hints := strings.TrimPrefix(tool.Name, "mdbot_"), tool.Annotations
		if tool.Description == "" || hints == nil || hints.DestructiveHint == nil || hints.OpenWorldHint == nil {
			t.Fatalf("%s lacks its description or a hint", name)
		}
		writes := slices.Contains(writingTools, name)
		equal(t, name+" is read-only", hints.ReadOnlyHint, !writes)
		equal(t, name+" is destructive", *hints.DestructiveHint, writes && name != "create_document")
		equal(t, name+" is idempotent", hints.IdempotentHint, !writes || name == "delete_document" || name == "restore_version")
		equal(t, name+" is open-world", *hints.OpenWorldHint, false)
	}
}

// Every conversation pays for the list, so each tool keeps to its share of the full set's budget.
func TestToolListIsSmall(t *testing.T) {
	t.Parallel()
	const allBudget, plannedTools, coreBudget, roomForPublish = 20_000, 29, 7_000, 700
	l, s := serve(t, nil)
	all := s.tools()
	if size, budget := len(asJSON(t, all)), allBudget*len(all)/plannedTools; size > budget {
		t.Errorf("%d tools take %d bytes, and may take %d", len(all), size, budget)
	}
	if size := len(asJSON(t, l.serve("--tools", "core").tools())); size+roomForPublish > coreBudget {
		t.Errorf("the core set takes %d bytes, and may take %d", size, coreBudget-roomForPublish)
	}
}

func TestInstructionsTeachTheCheapPath(t *testing.T) {
	t.Parallel()
	_, s := serve(t, nil)
	contains(t, s.session.InitializeResult().Instructions, "mdbot_search", "mdbot_list_sections", "section")
}
