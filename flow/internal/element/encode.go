package element

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Encode returns the element that decodes to the struct that from points to, whose
// type must pass [Check]. Equal values give equal elements.
func Encode(name string, from any) (*Element, error) {
	e := &Element{Name: name}
	return e, e.encodeFields(reflect.ValueOf(from).Elem())
}

func (e *Element) encodeFields(v reflect.Value) error {
	for _, f := range fields(v.Type()) {
		// Left out, so that a new optional field changes no fingerprint.
		if value := v.FieldByIndex(f.index); !value.IsZero() || !f.optional && value.Kind() != reflect.Pointer {
			if err := e.encodeChild(f.name, value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Element) encodeChild(name string, v reflect.Value) error {
	c := &Element{Name: name}
	e.Children = append(e.Children, c)
	if err := c.encode(v); err != nil {
		return fmt.Errorf("<%s>: %w", name, err)
	}
	return nil
}

func (e *Element) encode(v reflect.Value) error {
	switch {
	case parsesItself(v.Type()):
		text, err := v.Addr().Interface().(encoding.TextMarshaler).MarshalText()
		if err != nil {
			return err
		}
		e.Text = string(text)
	case v.Kind() == reflect.Pointer:
		if !v.IsNil() {
			return e.encode(v.Elem())
		}
	case v.Kind() == reflect.Struct:
		return e.encodeFields(v)
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			if err := e.encodeChild(item, v.Index(i)); err != nil {
				return err
			}
		}
	case v.Kind() == reflect.String:
		e.Text = v.String()
	case v.Kind() == reflect.Bool:
		e.Text = strconv.FormatBool(v.Bool())
	case v.CanInt():
		e.Text = strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		e.Text = strconv.FormatUint(v.Uint(), 10)
	case finite(v.Float()):
		e.Text = strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	default:
		return fmt.Errorf("%v is not a finite number", v.Float())
	}
	return CheckText(e.Text)
}

// CheckText returns an error if XML cannot hold the text.
func CheckText(text string) error {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool {
		return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xfffe || r == 0xffff
	}) {
		return errors.New("it has a control character, or is not UTF-8")
	}
	return nil
}
