package span

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mdbot/mdbot/internal/fault"
	"github.com/mdbot/mdbot/internal/pattern"
	"github.com/mdbot/mdbot/internal/slug"
	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
)

// The places in the services' sentences where they offer another slug than the one that they were given.
// The first group is what comes before it. Replicas of other releases send these sentences too, and the tests of
// several libraries hold the services to them.
var (
	candidates = pattern.Lazy(`^(.*(?:the nearest are|one of these as slug): )(.+)$`)
	movedTo    = pattern.Lazy(`^(.* was moved, and is now )(.+)$`)
	otherSlugs = pattern.Lazy(`(is only a symbolic link to |belongs to the document |^This is a new page\. The document )(.)`)
	leading    = pattern.Lazy(`^()(.+ (?:was deleted or moved|was moved, and is now |is taken|was not pulled\. |matches ".*" in the setting protected))`)
)

// A slug that is one of these cannot be told from the word, unless it is quoted.
var determiners = strings.Fields("a an the this that it its one each any another no all them")

// wording puts a library's name before the slugs in its errors and warnings, since agents copy them.
type wording struct {
	call
	member *Member
	// subject is the request's slug, if it has one.
	subject string
}

func (w wording) ofError(ctx context.Context, err error) error {
	failure := *fault.From(err)
	failure.Cause, failure.Next = w.sentence(failure.Cause), w.sentence(failure.Next)
	if failure.Code != fault.InvalidArgument { // any library would say that
		failure.Cause = w.placed(failure.Cause)
	}
	if found := candidates().FindStringSubmatch(fault.From(err).Next); found != nil {
		failure.Next = found[1] + strings.Join(w.slugs(ctx, found[2]), ", ")
	}
	return &failure
}

func (w wording) ofWarnings(reply proto.Message) {
	message := reply.ProtoReflect()
	if written, isWrite := reply.(interface{ GetResult() *mdbotv1.WriteResult }); isWrite {
		message = written.GetResult().ProtoReflect()
	} else if moved, isMove := reply.(*mdbotv1.MoveDocumentResponse); isMove {
		message = moved.GetResult().ProtoReflect()
	}
	field := message.Descriptor().Fields().ByName("warnings")
	if field == nil {
		return
	}
	for i, warnings := 0, message.Get(field).List(); i < warnings.Len(); i++ {
		warnings.Set(i, protoreflect.ValueOfString(w.placed(w.sentence(warnings.Get(i).String()))+w.linkAdvice(warnings.Get(i).String())))
	}
}

// placed names the library in a sentence that does not yet.
func (w wording) placed(text string) string {
	if strings.Contains(text, w.member.Name+"/") {
		return text
	}
	return w.member.Name + ": " + text
}

func (w wording) sentence(text string) string {
	before := strings.ReplaceAll(w.member.Name, "$", "$$") + "/"
	text = movedTo().ReplaceAllString(otherSlugs().ReplaceAllString(text, "${1}"+before+"${2}"), "${1}"+before+"${2}")
	startsWithSlug := leading().MatchString(text)
	if startsWithSlug {
		text = w.member.prefixed(text)
	}
	subject := string(slug.FromPath(strings.TrimSuffix(w.subject, "/")))
	if subject == "" || filepath.IsAbs(subject) {
		return text
	}
	// Only where a sentence can name a document, since a slug may be any word.
	places := `(?:no document|no image|The slug) "`
	if !slices.Contains(determiners, strings.ToLower(subject)) {
		if places += `| (?:of|for|pass|changing|publish|write) `; !startsWithSlug {
			places += "|^"
		}
	}
	quoted := strings.Trim(strconv.Quote(subject), `"`)
	own, err := regexp.Compile(`(` + places + `)((?:` + regexp.QuoteMeta(subject) + `|` + regexp.QuoteMeta(quoted) + `)(?:\.md|/)?(?:$|[ ,:"]))`)
	if err != nil {
		return text
	}
	return own.ReplaceAllString(text, "${1}"+before+"${2}")
}

// slugs takes a list apart. A slug may hold a comma of its own, so the library says where each ends.
func (w wording) slugs(ctx context.Context, list string) (slugs []string) {
	for pieces := strings.Split(list, ", "); len(pieces) > 0; {
		length := 1
		for n := 2; n <= min(len(pieces), 4); n++ {
			if w.exists(ctx, strings.Join(pieces[:n], ", ")) {
				length = n
			}
		}
		if own := strings.Join(pieces[:length], ", "); own != "…" {
			slugs = append(slugs, w.member.prefixed(own))
		}
		pieces = pieces[length:]
	}
	return slugs
}

func (w wording) exists(ctx context.Context, own string) bool {
	request := &mdbotv1.ListDocumentsRequest{Query: own, Page: &mdbotv1.Page{Limit: maxCandidates}}
	reply, _ := w.other(mdbotv1.LibraryService_ListDocuments_FullMethodName, request, &mdbotv1.ListDocumentsResponse{}).plain(ctx, w.member, request)
	return slices.ContainsFunc(reply.(*mdbotv1.ListDocumentsResponse).GetDocuments(), func(d *mdbotv1.DocumentInfo) bool { return d.GetSlug() == own })
}

// candidatesIn returns the pieces of the list of slugs that an error offers.
func candidatesIn(err error) []string {
	if found := candidates().FindStringSubmatch(fault.From(err).Next); found != nil {
		return strings.Split(found[2], ", ")
	}
	return nil
}

// linkAdvice is for a writer who has copied a slug into a link.
func (w wording) linkAdvice(warning string) string {
	if strings.HasPrefix(warning, "New broken link") && slices.ContainsFunc(w.members, func(m *Member) bool { return strings.Contains(warning, `"`+m.Name+"/") }) {
		return " A link does not take a library's name, and cannot lead into another library."
	}
	return ""
}
