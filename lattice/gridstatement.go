package lattice

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice/internal/mesh"
)

// MemoryError is the panic of a statement whose halos or scratch fields do not
// fit in memory.
type MemoryError struct{ Err error }

func (e MemoryError) Error() string { return e.Err.Error() }

// Prepare compiles lines into as few passes over memory as their order allows.
// Each line sees what the earlier ones have assigned.
//
// A line computes in float32 if all its fields are Single and it draws no random
// numbers, and otherwise in float64.
func (g *Grid) Prepare(lines ...Line) *Statement {
	g.mustBeOpen()
	lines = g.options.expand(lines, g.Volume())
	var compiled []mesh.Line
	var reads [][]expr.Read
	var fields []*mesh.Field
	step := 0 // the first of the lines that are together
	for i, l := range lines {
		if !l.simultaneous {
			step = i
		}
		r, line := expr.Reads(l.value), mesh.Line{Value: l.value, Sites: l.into.sites, Wide: l.wide, Simultaneous: l.simultaneous, Waits: l.waitsFor(lines[:step])}
		switch {
		case l.deliver == nil:
			line.Into = g.operand(l.into.symbol).(*mesh.Field)
			fields = append(fields, line.Into)
		case l.sliced:
			line.Reduction = &mesh.Reduction{Combiner: l.combiner, Axis: g.mustHave(l.axis), Deliver: l.deliver}
		default:
			line.Reduction = &mesh.Reduction{Combiner: l.combiner, Axis: -1, Deliver: l.deliver}
		}
		for _, read := range r {
			if f, ok := g.operand(read.Symbol).(*mesh.Field); ok {
				fields = append(fields, f)
				line.Sites = sitesOf(&line, f.Sites.Shifted(read.Offset))
			}
		}
		if slices.ContainsFunc(compiled[step:], func(o mesh.Line) bool { return o.Sites != line.Sites || o.Into == line.Into && o.Into != nil }) {
			panic(UsageError("lines that are together must be on the same sites, and assign to different fields"))
		}
		compiled, reads = append(compiled, line), append(reads, r)
	}
	st, err := g.mesh.Prepare(compiled, reads, g.operand)
	if err != nil {
		panic(MemoryError{err})
	}
	return &Statement{passes: st.Passes(), run: func() {
		g.mustBeOpen()
		for _, f := range fields {
			mustNotBeFreed(f)
		}
		if err := st.Run(); err != nil {
			panic(MemoryError{err})
		}
		runtime.KeepAlive(g)
	}}
}

// sitesOf returns the sites of a line that reads something defined on the given
// ones. A reduction follows what it reads.
func sitesOf(line *mesh.Line, defined mesh.Sites) mesh.Sites {
	switch {
	case defined == mesh.All || defined == line.Sites:
		return line.Sites
	case line.Sites == mesh.All && line.Into == nil:
		return defined
	}
	if line.Into == nil {
		panic(UsageError("a reduction reads half fields that, with their shifts, have no site in common"))
	}
	panic(UsageError(fmt.Sprintf("a line on %v sites reads a half field that, with its shift, covers only %v ones: assign to On(%[2]v), or check the shift", line.Sites, defined)))
}
