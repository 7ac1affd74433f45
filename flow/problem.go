package flow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// maxShown is how many problems an error lists. Their hints are found only when
// they are printed, so a file full of mistakes still takes linear time.
const maxShown = 20

// problem is a fault of a workflow, and where it is.
type problem struct {
	source string
	line   int
	module string
	err    error
}

func (p problem) Error() string {
	place := p.source
	if p.line > 0 {
		place += fmt.Sprint(":", p.line)
	}
	if place != "" {
		place += ": "
	}
	if p.module != "" {
		place += fmt.Sprintf("module %.*q: ", maxName, p.module)
	}
	if missing, ok := errors.AsType[missingInput](p.err); ok {
		return place + p.err.Error() + missing.hint()
	}
	return place + p.err.Error()
}

func (p problem) Unwrap() error { return p.err }

// problems collects the faults of one workflow.
type problems struct {
	source string
	list   []problem
}

func (p *problems) at(line int, module string, err error) {
	if err != nil && !errors.Is(err, errReported) {
		p.list = append(p.list, problem{p.source, line, module, err})
	}
}

// of adds a module's problem, or with a nil module the workflow's.
func (p *problems) of(n *node, err error) {
	if n == nil {
		p.at(0, "", err)
	} else {
		p.at(n.line(err), n.name, err)
	}
}

func (p *problems) err() error {
	slices.SortStableFunc(p.list, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	var errs []error
	if len(p.list) > 1 {
		errs = append(errs, fmt.Errorf("%d problems:", len(p.list))) //nolint:staticcheck // it heads a list
	}
	for _, each := range p.list[:min(len(p.list), maxShown)] {
		errs = append(errs, each)
	}
	if len(p.list) > maxShown {
		errs = append(errs, fmt.Errorf("and %d more", len(p.list)-maxShown))
	}
	return errors.Join(errs...)
}
