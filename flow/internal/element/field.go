package element

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// item is the name of a list's elements.
const item = "elem"

// field is a struct's field that stands for an element.
type field struct {
	name     string
	index    []int
	optional bool
}

func parsesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func fields(t reflect.Type) (list []field) {
	for f := range t.Fields() {
		name, flags, _ := strings.Cut(f.Tag.Get("xml"), ",")
		switch {
		case name == "-":
		case f.Anonymous && name == "" && f.Type.Kind() == reflect.Struct:
			for _, inner := range fields(f.Type) {
				inner.index = slices.Concat(f.Index, inner.index)
				list = append(list, inner)
			}
		case f.IsExported():
			list = append(list, field{cmp.Or(name, f.Name), f.Index, flags == "omitempty"})
		}
	}
	return list
}

// Check returns why a struct type cannot be bound.
func Check(t reflect.Type) error { return checkFields(t, map[reflect.Type]bool{}) }

func checkFields(t reflect.Type, seen map[reflect.Type]bool) error {
	names := map[string]bool{}
	for _, f := range fields(t) {
		if names[f.name] {
			return fmt.Errorf("two fields are named %q", f.name)
		}
		names[f.name] = true
		if e, err := Parse([]byte("<" + f.name + "/>")); err != nil || e.Name != f.name {
			return fmt.Errorf("%q cannot name an element", f.name)
		}
		if err := check(t.FieldByIndex(f.index).Type, seen); err != nil {
			return fmt.Errorf("option %s: %w", f.name, err)
		}
	}
	return nil
}

func check(t reflect.Type, seen map[reflect.Type]bool) error {
	if seen[t] {
		return nil
	}
	seen[t] = true
	switch v := reflect.Zero(t); {
	case parsesItself(t):
		if !reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
			return fmt.Errorf("%v needs a MarshalText method beside UnmarshalText", t)
		}
	case t.Kind() == reflect.Struct:
		return checkFields(t, seen)
	case t.Kind() == reflect.Pointer, t.Kind() == reflect.Slice:
		return check(t.Elem(), seen)
	case t.Kind() != reflect.String && t.Kind() != reflect.Bool && !v.CanInt() && !v.CanUint() && !v.CanFloat():
		return fmt.Errorf(`XML cannot hold a %v: tag the field xml:"-"`, t)
	}
	return nil
}

// Names returns the elements that a struct type takes.
func Names(t reflect.Type) (names []string) {
	for _, f := range fields(t) {
		names = append(names, f.name)
	}
	return names
}
