// Package element reads XML as a tree that remembers its lines, and binds such
// trees to structs by the rules of Grid's serialiser. encoding/xml's own binding
// passes over unknown, repeated and missing elements in silence.
package element

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits of a document.
const (
	MaxBytes    = 64 << 20
	MaxElements = 2_000_000
	MaxDepth    = 64
)

// Element is an XML element without its attributes, which Hadrons ignores too.
type Element struct {
	Name, Text string
	Line       int
	Children   []*Element
}

// Child returns the first child of that name, or nil. The element may be nil.
func (e *Element) Child(name string) *Element {
	if e != nil {
		for _, c := range e.Children {
			if c.Name == name {
				return c
			}
		}
	}
	return nil
}

// Value returns the text, or nothing for a nil element.
func (e *Element) Value() string {
	if e == nil {
		return ""
	}
	return e.Text
}

// Walk visits the element and all below it. The element may be nil.
func (e *Element) Walk(visit func(*Element)) {
	if e != nil {
		visit(e)
		for _, c := range e.Children {
			c.Walk(visit)
		}
	}
}

// Trim drops the white space around each value.
func (e *Element) Trim() { e.Walk(func(e *Element) { e.Text = strings.TrimSpace(e.Text) }) }

// String returns the element as XML.
func (e *Element) String() string {
	var b strings.Builder
	e.write(&b)
	return b.String()
}

func (e *Element) write(b *strings.Builder) {
	b.WriteString("<" + e.Name + ">")
	_ = xml.EscapeText(b, []byte(e.Text)) // a Builder never fails
	for _, c := range e.Children {
		c.write(b)
	}
	b.WriteString("</" + e.Name + ">")
}

// SyntaxError is a document that is malformed or beyond the limits.
type SyntaxError struct {
	Line    int
	Message string
	// Open holds the elements that had begun and not ended, outermost first.
	Open []*Element
}

func (e *SyntaxError) Error() string { return e.Message }

// Parse returns a document's root, or a [*SyntaxError].
func Parse(data []byte) (*Element, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, &SyntaxError{Line: 1, Message: err.Error()}
	}
	blankComments(data)
	d := xml.NewDecoder(bytes.NewReader(data))
	d.CharsetReader = decoded
	var t tree
	for {
		line, _ := d.InputPos()
		token, err := d.Token()
		switch {
		case err == nil:
			err = t.add(token, line)
		case errors.Is(err, io.EOF) && t.root != nil:
			return t.root, nil
		case errors.Is(err, io.EOF):
			err = errors.New("there is no XML element")
		}
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			line, err = syntax.Line, fmt.Errorf("malformed XML: %.200s", syntax.Msg)
		}
		if err != nil {
			return nil, &SyntaxError{line, err.Error(), t.open}
		}
	}
}

func decoded(charset string, r io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(charset), "utf") { // the byte order mark has settled it
		return r, nil
	}
	e, err := ianaindex.IANA.Encoding(charset)
	if e == nil || err != nil {
		return nil, errors.New("save the file as UTF-8")
	}
	return e.NewDecoder().Reader(r), nil
}

// blankComments removes the hyphens inside comments. XML forbids a rule such as
// <!------>, but Hadrons reads it and people write it.
func blankComments(data []byte) {
	for found := true; found; {
		_, data, found = bytes.Cut(data, []byte("<!"))
		if rest, ok := bytes.CutPrefix(data, []byte("--")); ok {
			var comment []byte
			comment, data, found = bytes.Cut(rest, []byte("-->"))
			copy(comment, bytes.ReplaceAll(comment, []byte("-"), []byte(" ")))
		} else if bytes.HasPrefix(data, []byte("[CDATA[")) {
			_, data, found = bytes.Cut(data, []byte("]]>"))
		}
	}
}

type tree struct {
	root  *Element
	open  []*Element
	texts [MaxDepth][]byte // of the open elements
	count int
}

func (t *tree) add(token xml.Token, line int) error {
	depth := len(t.open)
	switch token := token.(type) {
	case xml.StartElement:
		e := &Element{Name: token.Name.Local, Line: line}
		switch t.count++; {
		case t.count > MaxElements:
			return fmt.Errorf("there are more than %d elements: split the run", MaxElements)
		case depth == MaxDepth:
			return fmt.Errorf("elements are nested more than %d deep", MaxDepth)
		case depth > 0:
			t.open[depth-1].Children = append(t.open[depth-1].Children, e)
		case t.root != nil:
			return fmt.Errorf("<%.80s> follows the end of <%.80s>, which must enclose everything", e.Name, t.root.Name)
		default:
			t.root = e
		}
		t.open, t.texts[depth] = append(t.open, e), t.texts[depth][:0]
	case xml.EndElement:
		if e, text := t.open[depth-1], t.texts[depth-1]; e.Children == nil || len(bytes.TrimSpace(text)) > 0 {
			e.Text = string(text)
		}
		t.open = t.open[:depth-1]
	case xml.CharData:
		if depth > 0 {
			t.texts[depth-1] = append(t.texts[depth-1], token...)
		} else if text := bytes.TrimSpace(token); len(text) > 0 {
			return fmt.Errorf("this is not XML: %.40q stands outside any element", text)
		}
	}
	return nil
}
