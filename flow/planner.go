package flow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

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

	task            Task
	inputs, outputs []*object
	reads, writes   []*File
	scratch         int64
	onGrid          bool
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
	slices.SortFunc(objects, func(a, b *object) int { return cmp.Compare(a.id, b.id) })
	return slices.Compact(objects)
}

// errReported is the failure of an input's maker, which is not worth repeating for
// each module that follows from it.
var errReported = errors.New("an input has a problem")

// planner plans each module when it is first needed.
type planner struct {
	options  Options
	grid     func() (*lattice.Grid, error)
	modules  map[string]*node
	objects  map[string]*object
	stack    []*node
	order    []*node // makers before their users
	problems *problems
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
	if err = cmp.Or(err, p.err); err != nil {
		n.progress = broken
		pl.problems.of(&n.entry, err)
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
		case end == len(name):
			failure = fmt.Errorf("module %q makes no output of that name to serve as an input", name)
		}
	}
	if failure != nil {
		return nil, failure
	}
	return nil, missingInput(name)
}

// missingInput gets its hint when all outputs are known.
type missingInput string

func (m missingInput) Error() string { return fmt.Sprintf("no module makes the input %q", string(m)) }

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
