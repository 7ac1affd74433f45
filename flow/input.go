package flow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft-hpc/weft/flow/internal/hint"
)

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

// missingInput keeps its hint out of its text, which a module that wraps it formats
// at once: not all outputs are known by then, and most problems are never shown.
type missingInput struct {
	name    string
	planner *planner
}

func (m missingInput) Error() string { return fmt.Sprintf("no module makes the input %.80q", m.name) }

func (m missingInput) hint() string {
	// A module with a problem has no outputs yet, but is likely to have one of its name.
	names := slices.Collect(maps.Keys(m.planner.objects))
	for name, n := range m.planner.modules {
		if n.progress == broken {
			names = append(names, name)
		}
	}
	return hint.Nearest(m.name, slices.Values(names))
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

// inputError is a failure of [Need].
type inputError struct {
	name string
	error
}

func (e inputError) Unwrap() error { return e.error }
