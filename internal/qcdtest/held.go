package qcdtest

import (
	"reflect"

	"github.com/weft-hpc/weft/lattice"
)

// Held returns the bytes of the fields that a value refers to, however privately, other
// than from within a function.
func Held(value any) (bytes int) {
	seen := map[[2]any]bool{}
	var walk func(v reflect.Value)
	walk = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			key := [2]any{v.Type(), v.Pointer()}
			if v.IsNil() || seen[key] {
				return
			}
			seen[key] = true
			switch p := reflect.NewAt(v.Type().Elem(), v.UnsafePointer()).Interface().(type) {
			case *lattice.Field:
				bytes += p.Bytes()
			case *lattice.Grid:
			default:
				walk(v.Elem())
			}
		case reflect.Interface:
			walk(v.Elem())
		case reflect.Struct:
			for i := range v.NumField() {
				walk(v.Field(i))
			}
		case reflect.Slice, reflect.Array, reflect.Map:
			for _, element := range v.Seq2() {
				walk(element)
			}
		}
	}
	walk(reflect.ValueOf(value))
	return bytes
}
