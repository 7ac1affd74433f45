package flow

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weft-hpc/weft/flow/internal/database"
	"github.com/weft-hpc/weft/lattice"
)

// maxHeld bounds the objects that one holds, directly or through others, since
// each of its users lists them all.
const maxHeld = 256

// maxBytes bounds the sum of all sizes, so that none overflows.
const maxBytes = 1 << 60

// Plan collects what one module declares. It is valid only during [Module.Plan].
type Plan struct {
	planner *planner
	node    *node
	err     error // of declarations that return none
}

// Name returns the module's name.
func (p *Plan) Name() string { return p.node.name }

// Grid returns the lattice that all modules share, or an error that asks for its
// extents.
func (p *Plan) Grid() (*lattice.Grid, error) {
	p.node.onGrid = true
	return p.planner.grid()
}

// Machine returns the options with which to make a lattice or particles of the
// module's own.
func (p *Plan) Machine() lattice.Options { return p.planner.job.options.Machine }

// Scratch adds to the bytes that the task needs in a process while it runs, beyond
// its inputs and outputs.
func (p *Plan) Scratch(bytes int) { p.node.scratch += p.size(bytes) }

func (p *Plan) size(bytes int) int64 {
	if bytes < 0 || int64(bytes) > maxBytes-p.planner.bytes {
		p.err = errors.New("it needs more memory than any machine has: check its sizes")
		return 0
	}
	p.planner.bytes += int64(bytes)
	return int64(bytes)
}

// Has reports whether some module makes an object of that name.
func (p *Plan) Has(name string) bool {
	o, err := p.planner.find(name)
	return o != nil || errors.Is(err, errReported)
}

// Need declares an input, and returns the value that its maker passed to [Make].
// The maker has been planned, so the value's sizes are there to read; its contents
// are there when the task runs. T is the value's type, or an interface.
func Need[T any](p *Plan, name string) (T, error) {
	var none T
	o, err := p.planner.find(name)
	if err != nil {
		return none, inputError{name, err}
	}
	value, ok := o.value.(T)
	if !ok {
		return none, inputError{name, fmt.Errorf("input %q is of type %s (from %s), but %s is needed",
			name, shortName(reflect.TypeOf(o.value)), o.maker.kind, shortName(reflect.TypeFor[T]()))}
	}
	p.node.inputs = append(p.node.inputs, o)
	return value, nil
}

// shortName spells a type without its pointer and package.
func shortName(t reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Name() == "" {
		return t.String()
	}
	return strings.ReplaceAll(t.Name(), t.PkgPath()+".", "")
}

// Make declares an output, named after the module plus a suffix that is empty or
// starts with an underscore. The task fills the value, anew for each trajectory,
// and it then takes so many bytes in a process. Holds names inputs that must
// outlive it, as a solver's action must.
//
// If the value has a method Free(), that is called after its last use, and after a
// task that failed before it had filled the value.
func Make[T any](p *Plan, suffix string, value *T, bytes int, holds ...string) {
	p.output(&object{suffix: suffix, value: value, bytes: p.size(bytes)}, holds)
}

// Offer is [Make] for an output that the task fills only if [Run.Wanted] says so.
// Otherwise it takes no memory and is not freed.
func Offer[T any](p *Plan, suffix string, value *T, bytes int, holds ...string) {
	p.output(&object{suffix: suffix, value: value, bytes: p.size(bytes), optional: true}, holds)
}

func (p *Plan) output(o *object, holds []string) {
	o.name, o.maker = p.node.name+o.suffix, p.node
	for _, name := range holds {
		held := p.planner.objects[name]
		if !slices.Contains(p.node.inputs, held) {
			p.err = fmt.Errorf("output %q holds %q, which is not an input", o.name, name)
			return
		}
		if o.holds = distinct(append(append(o.holds, held), held.holds...)); len(o.holds) > maxHeld {
			p.err = fmt.Errorf("output %q holds more than %d other objects", o.name, maxHeld)
			return
		}
	}
	if o.suffix != "" && !strings.HasPrefix(o.suffix, "_") {
		p.err = fmt.Errorf("the suffix of output %q does not start with an underscore", o.name)
	} else if err := p.planner.add(o); err != nil {
		p.err = err
	}
}

// File is a file that a module reads or writes in each trajectory.
type File struct {
	path     func(trajectory int) string
	checks   []func(path string) error
	table    string
	metadata []database.Column
}

// Reads declares an input file. It must exist for every trajectory, and a result
// that depends on it is made again when its contents change.
//
// [Job.Check] gives each trajectory's file to the checks, in process 0 alone. They
// should be quick, as a look at a header is, and name the file in their error.
func (p *Plan) Reads(path func(trajectory int) string, checks ...func(path string) error) *File {
	f := &File{path: path, checks: checks}
	p.node.reads = append(p.node.reads, f)
	return f
}

// Writes declares a result file, which gets a row with the metadata in a table of
// the result catalogue. The task must create the file at [Run.Path], from process
// 0, and close it. It takes its real name only when the task has succeeded.
func (p *Plan) Writes(path func(trajectory int) string, table string, metadata ...Column) *File {
	f := &File{path: path, table: table}
	for _, c := range metadata {
		f.metadata = append(f.metadata, database.Column{Name: c.name, Value: c.value})
	}
	p.err = cmp.Or(p.err, database.CheckTable(table, f.metadata))
	p.node.writes = append(p.node.writes, f)
	return f
}

// Column is one item of a result's metadata.
type Column struct {
	name  string
	value any
}

// Text returns a column of text.
func Text(name, value string) Column { return Column{name, value} }

// Number returns a numeric column.
func Number(name string, value float64) Column { return Column{name, value} }
