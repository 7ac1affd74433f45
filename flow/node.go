package flow

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/weft-hpc/weft/flow/internal/element"
)

type progress int

const (
	unplanned progress = iota
	planning
	planned
	broken
)

// node is a module and what it has declared.
type node struct {
	entry
	id       int // its place in the workflow
	progress progress
	depth    int // its place on the planner's stack

	options         string // as XML
	task            Task
	inputs, outputs []*object
	reads, writes   []*File
	scratch         int64
	onGrid          bool
}

// line returns where the module's file has the input that err is about, or else the
// module. It is 0 without a file.
func (n *node) line(err error) int {
	if n.element == nil {
		return 0
	}
	line := 0
	if input, ok := errors.AsType[inputError](err); ok && input.name != "" {
		n.element.Child("options").Walk(func(e *element.Element) {
			if line == 0 && e.Text == input.name {
				line = e.Line
			}
		})
	}
	return cmp.Or(line, n.element.Line)
}

// object is a named value in the store.
type object struct {
	id           int // higher than those of the objects that it holds
	name, suffix string
	value        any
	bytes        int64
	optional     bool
	maker        *node
	holds        []*object // directly or not
}

func distinct(objects []*object) []*object {
	objects = slices.Clone(objects)
	slices.SortFunc(objects, func(a, b *object) int { return cmp.Compare(a.id, b.id) })
	return slices.Compact(objects)
}

// encode spells the options in one way, however they were given.
func (n *node) encode(checked map[reflect.Type]error) error {
	if n.module == nil {
		return errReported
	}
	v := reflect.ValueOf(n.module)
	if v.Kind() != reflect.Pointer || v.Elem().Kind() != reflect.Struct {
		return errors.New("a module must be a pointer to a struct")
	}
	if _, ok := checked[v.Type()]; !ok {
		checked[v.Type()] = element.Check(v.Type().Elem())
	}
	if err := checked[v.Type()]; err != nil {
		return err
	}
	e, err := element.Encode("options", n.module)
	n.options = e.String()
	return err
}
