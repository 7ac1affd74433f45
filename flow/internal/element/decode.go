package element

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-hpc/weft/flow/internal/hint"
)

// Report receives each fault of a document.
type Report func(line int, err error)

type unknown struct {
	name, parent string
	known        []string
}

func (u unknown) Error() string {
	advice := hint.Nearest(u.name, slices.Values(u.known))
	if len(u.known) == 0 {
		advice = "; it takes none"
	} else if advice == "" {
		advice = "; it takes " + strings.Join(u.known, ", ")
	}
	return fmt.Sprintf("<%s> has no option %.80q%s", u.parent, u.name, advice)
}

// Expect reports text, children with other names, and repeated children.
func (e *Element) Expect(report Report, names ...string) {
	e.expect(report, false, names)
}

// List returns the children of that name, and reports anything else.
func (e *Element) List(report Report, name string) []*Element {
	e.expect(report, true, []string{name})
	return slices.DeleteFunc(slices.Clone(e.Children), func(c *Element) bool { return c.Name != name })
}

func (e *Element) expect(report Report, repeated bool, names []string) {
	if text := strings.TrimSpace(e.Text); text != "" {
		report(e.Line, fmt.Errorf("<%s> holds the text %.40q, where only elements belong", e.Name, text))
	}
	seen := make([]bool, len(names))
	for _, c := range e.Children {
		switch i := slices.Index(names, c.Name); {
		case i < 0:
			report(c.Line, unknown{c.Name, e.Name, names})
		case seen[i] && !repeated:
			report(c.Line, fmt.Errorf("<%s> is given twice: remove one", c.Name))
		default:
			seen[i] = true
		}
	}
}

// Part returns the child of that name, or an empty one on this element's line.
func (e *Element) Part(name string) *Element {
	if c := e.Child(name); c != nil {
		return c
	}
	return &Element{Name: name, Line: e.Line}
}

func (e *Element) empty() bool { return e.Text == "" && e.Children == nil }

// Decode fills the struct that into points to, whose type must pass [Check].
func (e *Element) Decode(into any, report Report) {
	e.decodeFields(reflect.ValueOf(into).Elem(), report)
}

func (e *Element) decodeFields(v reflect.Value, report Report) {
	e.Expect(report, Names(v.Type())...)
	for _, f := range fields(v.Type()) {
		if c := e.Part(f.name); !f.optional || !c.empty() {
			c.decode(v.FieldByIndex(f.index), report)
		}
	}
}

func (e *Element) decode(v reflect.Value, report Report) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		if !e.empty() {
			v.Set(reflect.New(v.Type().Elem()))
			e.decode(v.Elem(), report)
		}
	case kind == reflect.Struct && !parsesItself(v.Type()):
		e.decodeFields(v, report)
	case kind == reflect.Slice && !parsesItself(v.Type()):
		for _, c := range e.List(report, item) {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			c.decode(v.Index(v.Len()-1), report)
		}
	case e.Children != nil:
		report(e.Line, fmt.Errorf("<%s> takes a value, not the element <%.80s>", e.Name, e.Children[0].Name))
	default:
		if err := setText(v, e.Text); err != nil {
			report(e.Line, fmt.Errorf("<%s>: %w", e.Name, err))
		}
	}
}

func setText(v reflect.Value, text string) error {
	if u, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return u.UnmarshalText([]byte(text))
	}
	if v.Kind() == reflect.String {
		v.SetString(text)
		return nil
	}
	if text == "" {
		return errors.New("it is missing or empty, and needs a value")
	}
	switch {
	case v.Kind() == reflect.Bool:
		b, err := strconv.ParseBool(text)
		if err != nil {
			return fmt.Errorf("%.40q is neither true nor false", text)
		}
		v.SetBool(b)
	case v.CanFloat():
		x, err := strconv.ParseFloat(text, v.Type().Bits())
		if err != nil || !finite(x) {
			return fmt.Errorf("%.40q is not a finite number, such as 0.1 or 1e-8", text)
		}
		v.SetFloat(x)
	case v.CanInt():
		n, err := strconv.ParseInt(digits(text), 10, v.Type().Bits())
		v.SetInt(n)
		return notWhole(err, text, "a whole number")
	default:
		n, err := strconv.ParseUint(digits(text), 10, v.Type().Bits())
		v.SetUint(n)
		return notWhole(err, text, "a whole number from 0 on")
	}
	return nil
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// digits spells out a whole number that is written as 1e4 or 12.0.
func digits(text string) string {
	if x, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(x) < 1<<53 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return text
}

func notWhole(err error, text, want string) error {
	switch {
	case errors.Is(err, strconv.ErrRange):
		return fmt.Errorf("%.40q is out of range", text)
	case err != nil:
		return fmt.Errorf("%.40q is not %s", text, want)
	}
	return nil
}
