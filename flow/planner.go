package flow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/weft-hpc/weft/flow/internal/element"
	"github.com/weft-hpc/weft/flow/internal/hint"
	"github.com/weft-hpc/weft/lattice"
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

// inputError is a failure of [Need].
type inputError struct {
	name string
	error
}

func (e inputError) Unwrap() error { return e.error }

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

// errReported is the failure of an input's maker, which is not worth repeating for
// each module that follows from it.
var errReported = errors.New("an input has a problem")

// ErrNoGrid means that a module needs a lattice, and the workflow has no extents.
var ErrNoGrid = errors.New("it needs a lattice: give the extents, as in --grid 8.8.8.16")

// maxName is the longest name of a module, in bytes.
const maxName = 1024

// planner plans each module when it is first needed.
type planner struct {
	job        *Job
	modules    map[string]*node
	objects    map[string]*object
	bytes      int64 // all that has been declared
	stack      []*node
	order      []*node // makers before their users
	gridFailed bool
	problems   *problems
}

// planModules returns the modules as listed, with makers moved before their users.
func (j *Job) planModules(p *problems) []*node {
	pl := &planner{job: j, modules: map[string]*node{}, objects: map[string]*object{}, problems: p}
	checked := map[reflect.Type]error{}
	for id, e := range j.workflow.entries {
		n := &node{entry: e, id: id}
		j.nodes = append(j.nodes, n)
		if err := cmp.Or(pl.enrol(n), n.encode(checked)); err != nil {
			n.progress = broken
			p.of(n, err)
		}
	}
	for _, n := range j.nodes {
		pl.plan(n)
	}
	return pl.order
}

func (pl *planner) enrol(n *node) error {
	switch other := pl.modules[n.name]; {
	case n.name == "":
		return errors.New("a module has no name")
	case len(n.name) > maxName:
		return fmt.Errorf("its name is longer than %d bytes", maxName)
	case other != nil && other.line(nil) > 0:
		return fmt.Errorf("the module on line %d has the same name: rename one", other.line(nil))
	case other != nil:
		return errors.New("another module has the same name: rename one")
	}
	pl.modules[n.name] = n
	if err := element.CheckText(n.name); err != nil {
		return fmt.Errorf("its name: %w", err)
	}
	return nil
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

// grid makes the lattice when it is first needed, and tells of a failure once.
func (pl *planner) grid() (_ *lattice.Grid, err error) {
	switch j := pl.job; {
	case pl.gridFailed:
		return nil, errReported
	case j.workflow.Grid == nil:
		err = ErrNoGrid
	case j.grid == nil:
		j.grid, err = lattice.NewWith(j.workflow.Grid, j.options.Machine)
	}
	if pl.gridFailed = err != nil; pl.gridFailed {
		pl.problems.of(pl.stack[len(pl.stack)-1], err)
		return nil, errReported
	}
	return pl.job.grid, nil
}

// stackDepth is how many modules of a chain are planned on one goroutine, whose
// stack has a limit.
const stackDepth = 1000

func (pl *planner) plan(n *node) {
	if n.progress != unplanned {
		return
	}
	n.progress, n.depth = planning, len(pl.stack)
	pl.stack = append(pl.stack, n)
	p := &Plan{planner: pl, node: n}
	var err error
	call := func() { n.task, err = n.module.Plan(p) }
	if len(pl.stack)%stackDepth == 0 {
		done := make(chan struct{})
		go func() { call(); close(done) }()
		<-done
	} else {
		call()
	}
	pl.stack = pl.stack[:n.depth]
	if err == nil && n.task == nil {
		err = errors.New("its Plan returned no task")
	}
	if err = cmp.Or(err, p.err); err != nil {
		n.progress = broken
		pl.problems.of(n, err)
		return
	}
	n.progress = planned
	pl.order = append(pl.order, n)
}

func (pl *planner) add(o *object) error {
	if other := pl.objects[o.name]; other != nil {
		return fmt.Errorf("module %q also makes %q: rename one", other.maker.name, o.name)
	}
	if other := pl.modules[o.name]; other != nil && other != o.maker {
		return fmt.Errorf("its output %q has the name of another module: rename one", o.name)
	}
	o.id = len(pl.objects)
	pl.objects[o.name] = o
	pl.job.objects = append(pl.job.objects, o)
	o.maker.outputs = append(o.maker.outputs, o)
	return nil
}

// find returns an object, after planning the modules whose names it may extend.
func (pl *planner) find(name string) (*object, error) {
	if name == "" {
		return nil, errors.New("an option that names an input is empty or missing")
	}
	var failure error
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '_') {
		if end > maxName {
			continue
		}
		n := pl.modules[name[:end]]
		if n == nil {
			continue
		}
		pl.plan(n)
		switch o := pl.objects[name]; {
		case o != nil && o.maker.progress == planned:
			return o, nil
		case n.progress == broken:
			failure = errReported
		case n.progress == planning && end == len(name):
			return nil, cycle(pl.stack[n.depth:])
		case n.progress == planning && n != pl.stack[len(pl.stack)-1]:
			failure = cmp.Or(failure, fmt.Errorf("no module makes %.80q, unless it is %q, and then %w", name, n.name, cycle(pl.stack[n.depth:])))
		case end == len(name):
			failure = fmt.Errorf("module %q makes no output of that name to serve as an input", name)
		}
	}
	if failure != nil {
		return nil, failure
	}
	return nil, missingInput{name, pl}
}

// missingInput gets its hint when all outputs are known.
type missingInput struct {
	name    string
	planner *planner
}

func (m missingInput) Error() string {
	// A module with a problem has no outputs yet, but is likely to have one of its name.
	names := slices.Collect(maps.Keys(m.planner.objects))
	for name, n := range m.planner.modules {
		if n.progress == broken {
			names = append(names, name)
		}
	}
	return fmt.Sprintf("no module makes the input %.80q%s", m.name, hint.Nearest(m.name, slices.Values(names)))
}

func cycle(ring []*node) error {
	const shown = 8
	var b strings.Builder
	for _, n := range ring[:min(len(ring), shown)] {
		fmt.Fprintf(&b, "%q needs ", n.name)
	}
	if len(ring) > shown {
		fmt.Fprintf(&b, "a chain of %d more, which needs ", len(ring)-shown)
	}
	return fmt.Errorf("the inputs form a cycle: %s%q", &b, ring[0].name)
}
