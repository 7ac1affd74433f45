package flow

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/weft-hpc/weft/flow/internal/element"
)

// Module is a pointer to a struct whose exported fields are its options, named by
// their xml tags:
//
//   - A string that is missing reads as empty.
//   - A number or bool must be given, unless its tag says ",omitempty" or it is
//     behind a pointer. A number must be finite.
//   - A type with both UnmarshalText and MarshalText parses itself. It gets empty
//     text if it is missing, unless it is optional in one of those two ways.
//   - A struct is an element of further options; an embedded one adds its fields.
//   - A slice is a list of <elem> elements.
//
// The options must determine the results, since they decide what a rerun skips.
type Module interface {
	// Plan checks the options, declares inputs, outputs and files, and returns the
	// work. It builds no field and makes no collective call. It is called once for
	// each [Workflow.Plan], and must not change the module.
	Plan(p *Plan) (Task, error)
}

// Task is a module's work for one trajectory. Under MPI it runs in every process,
// and an error in one is an error in all. A task that stops early, on an error or
// when the context ends, must do so at the same collective call in all.
type Task func(ctx context.Context, r *Run) error

// Registry names the types of modules. The zero value is empty and ready.
type Registry struct {
	types map[string]reflect.Type
	names map[reflect.Type]string
}

// Register gives the module type M a name, such as "MAction::DWF". It panics if
// the name or the type is taken, or if a field of M cannot be an option.
func Register[M any, P interface {
	*M
	Module
}](r *Registry, name string) {
	t := reflect.TypeFor[M]()
	if r.types[name] != nil || r.names[t] != "" {
		panic(fmt.Sprintf("flow: %s (%v) is registered twice", name, t))
	}
	if err := element.Check(t); err != nil {
		panic(fmt.Sprintf("flow: %s: %v", name, err))
	}
	if r.types == nil {
		r.types, r.names = map[string]reflect.Type{}, map[reflect.Type]string{}
	}
	r.types[name], r.names[t] = t, name
}

// Types returns the registered names in alphabetical order.
func (r *Registry) Types() []string {
	if r == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(r.types))
}

// Options returns the names of a registered type's options.
func (r *Registry) Options(name string) []string {
	if r == nil || r.types[name] == nil {
		return nil
	}
	return element.Names(r.types[name])
}

// nameOf returns the name of a module's type: its Go name if it has no other.
func (r *Registry) nameOf(m Module) string {
	t := reflect.TypeOf(m)
	if r != nil && t.Kind() == reflect.Pointer && r.names[t.Elem()] != "" {
		return r.names[t.Elem()]
	}
	return t.String()
}
