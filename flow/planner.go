package flow

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/weft-hpc/weft/flow/internal/element"
	"github.com/weft-hpc/weft/lattice"
)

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
