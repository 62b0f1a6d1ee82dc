package portable

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/mdbot/mdbot/internal/clip"
	"github.com/mdbot/mdbot/internal/markdown"
	"github.com/mdbot/mdbot/internal/slug"
	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
)

var (
	addressEscapes = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("(", "%28", ")", "%29", " ", "%20") })
	markupEscapes  = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("*", `\*`, "_", `\_`, "<", `\<`, "`", "\\`") })
)

func (c *converter) replace(start, end int, text string) {
	c.splices = append(c.splices, markdown.Splice{Range: markdown.Range{Start: start, End: end}, Text: text})
}

func (c *converter) convert(link markdown.Link, to *mdbotv1.Destination) {
	address := c.addressOf(link, to)
	switch {
	case link.Kind == markdown.WikiLink:
		c.replace(link.Range.Start, link.Range.End, fromWikiLink(link, address, to.GetImage() != ""))
	case link.Target == "" && link.Fragment != "" && address == "":
		// It may name an id in HTML, or a footnote.
	case address != "":
		c.replace(link.TargetRange.Start, link.FragmentRange.End, address)
		if link.Embed && to.GetSlug() != "" && link.Kind == markdown.InlineLink {
			c.replace(link.Range.Start, link.Range.Start+1, "") // an embedded document becomes a link
		}
	case link.Kind == markdown.InlineLink:
		// The text stays in place, since it may hold an image.
		text := link.Range.Start + strings.IndexByte(c.text.Text[link.Range.Start:], '[') + 1
		c.replace(link.Range.Start, text, "")
		c.replace(text+len(link.Text), link.Range.End, "")
	default:
		c.replace(link.Range.Start, link.Range.End, "")
		if link.Kind == markdown.DefinitionLink {
			c.undefined[labelKey(link.Text)] = true
		}
	}
}

func (c *converter) addressOf(link markdown.Link, to *mdbotv1.Destination) string {
	anchor := ""
	if to.GetAnchor() != "" {
		anchor = "#" + url.PathEscape(to.GetAnchor())
	}
	_, isOnSite := slices.BinarySearch(c.onSite, link.Target)
	switch {
	case to.GetImage() != "":
		return c.nameOf(to.GetImage())
	case to.GetSlug() == c.source.GetDocument().GetSlug():
		return anchor
	case to.GetSlug() == "" && link.Embed && isOnSite:
		return link.Target
	case to.GetSlug() == "" && link.Embed:
		c.Unfound = append(c.Unfound, link.Target)
	case to.GetSlug() == "":
	case c.addresses(to.GetSlug()) != "":
		return addressEscapes().Replace(c.addresses(to.GetSlug()) + anchor)
	default:
		c.flattened = append(c.flattened, to.GetSlug())
	}
	return ""
}

func fromWikiLink(link markdown.Link, address string, isImage bool) string {
	text := strings.TrimSpace(link.Text)
	if isImage {
		// Obsidian takes a size there.
		text = imageSize().ReplaceAllString(text, "")
		return "![" + text + "](" + address + ")"
	}
	heading := strings.ReplaceAll(link.Fragment, "#", " > ")
	if strings.HasPrefix(heading, "^") {
		heading = ""
	}
	// Its name alone, as the folders are the library's own business.
	name := strings.TrimSuffix(link.Target[strings.LastIndex(link.Target, "/")+1:], ".md")
	if name != "" && heading != "" {
		name += " > "
	}
	if text = cmp.Or(text, markupEscapes().Replace(name+heading)); address == "" {
		return text
	}
	return "[" + text + "](" + address + ")"
}

func labelKey(label string) string { return slug.Fold(clip.OneLine(label)) }

// flattenReferences leaves the text of [text][label], [label][] and [label], where the definition is going.
func (c *converter) flattenReferences() {
	text := c.text.Text
	for at := 0; len(c.undefined) > 0; {
		n := strings.IndexByte(text[at:], '[')
		if n < 0 {
			return
		}
		open := at + n
		at = open + 1
		end, isReference := c.referenceAt(open)
		if !isReference || isEscaped(text, open) || markdown.Covers(c.text.Code(), open) {
			continue
		}
		if open > 0 && text[open-1] == '!' && !isEscaped(text, open-1) {
			open--
		}
		c.replace(open, at, "")
		c.replace(at+strings.IndexByte(text[at:], ']'), end, "")
		at = end
	}
}

func isEscaped(text string, at int) bool { return (at-len(strings.TrimRight(text[:at], `\`)))%2 == 1 }

// referenceAt returns the end of a reference to an undefined label that starts with the bracket at open.
func (c *converter) referenceAt(open int) (end int, ok bool) {
	text := c.text.Text
	first, rest, ok := bracketed(text[open:])
	if !ok {
		return 0, false
	}
	if label, after, ok := bracketed(rest); ok && c.undefined[labelKey(label)] && !strings.HasPrefix(after, "(") {
		return len(text) - len(after), true
	}
	rest = strings.TrimPrefix(rest, "[]")
	isOtherLink := rest != "" && strings.IndexByte("([:]", rest[0]) >= 0
	return len(text) - len(rest), !isOtherLink && c.undefined[labelKey(first)]
}

// bracketed reads the [words] that a text starts with, which hold no other bracket.
func bracketed(text string) (inside, rest string, ok bool) {
	text, ok = strings.CutPrefix(text, "[")
	if !ok {
		return "", "", false
	}
	end := strings.IndexAny(text, "[]")
	if end < 0 || text[end] != ']' {
		return "", "", false
	}
	return text[:end], text[end+1:], true
}
