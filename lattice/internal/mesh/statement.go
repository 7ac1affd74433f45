package mesh

import (
	"slices"

	"github.com/weft-hpc/weft/expr"
)

// Coordinate is the operand that is a site's coordinate on an axis.
type Coordinate int

// Generator is the state of a stream of random fields.
type Generator struct{ Seed, Draws uint64 }

// Noise is the operand that is uniform random numbers, new at each run.
type Noise struct{ Generator *Generator }

// Operand is what a symbol stands for: a *Field, a Coordinate or a *Noise.
type Operand interface{ operand() }

func (*Field) operand()     {}
func (Coordinate) operand() {}
func (*Noise) operand()     {}

// Line assigns a value to a field on some sites, or reduces it over them.
type Line struct {
	Value     expr.Tensor
	Sites     Sites
	Into      *Field
	Reduction *Reduction
	// Wide says that the line computes in float64, whatever its fields.
	Wide bool
	// Waits says that the line needs the results of earlier reductions.
	Waits bool
	// Simultaneous says that the line does not see what the one before it assigns.
	Simultaneous bool

	reads []read
}

// read is an operand at an offset.
type read struct {
	operand Operand
	offset  expr.Offset
}

// Statement is lines compiled into as few passes over memory as their order allows.
type Statement struct {
	passes []*pass
	noises []*Noise
	// keys has two words for each noise: its seed, and the number of this draw.
	keys []uint64
}

// Prepare compiles lines, each of which sees what the earlier ones assigned.
// reads has what each line's value depends on, and operand resolves a symbol.
func (m *Mesh) Prepare(lines []Line, reads [][]expr.Read, operand func(*expr.Symbol) Operand) (*Statement, error) {
	st := &Statement{}
	var steps [][]Line // each takes effect at once
	for i, line := range lines {
		for _, r := range reads[i] {
			line.reads = append(line.reads, read{operand(r.Symbol), r.Offset})
			if n, ok := operand(r.Symbol).(*Noise); ok && !slices.Contains(st.noises, n) {
				st.noises = append(st.noises, n)
			}
		}
		if !line.Simultaneous {
			steps = append(steps, nil)
		}
		steps[len(steps)-1] = append(steps[len(steps)-1], line)
	}
	var groups [][]Line
	for _, step := range steps {
		if last := len(groups) - 1; last >= 0 && m.joins(step, groups[last]) {
			groups[last] = append(groups[last], step...)
		} else {
			groups = append(groups, step)
		}
	}
	st.keys = make([]uint64, 2*len(st.noises))
	for _, group := range groups {
		p, err := m.newPass(st, group, operand)
		if err != nil {
			return nil, err
		}
		st.passes = append(st.passes, p)
	}
	return st, nil
}

// joins reports whether lines can share a pass with earlier ones and still give
// what they would give alone. They cannot if they need the earlier results at
// other sites.
func (m *Mesh) joins(lines, earlier []Line) bool {
	return lines[0].Sites == earlier[0].Sites && m.precision(lines) == m.precision(earlier) && !slices.ContainsFunc(lines, func(l Line) bool {
		return l.Waits || slices.ContainsFunc(l.reads, func(r read) bool {
			return r.offset != expr.Offset{} && slices.ContainsFunc(earlier, func(e Line) bool { return r.operand == Operand(e.Into) })
		})
	})
}

// Passes returns how many times a run goes over the sites.
func (st *Statement) Passes() int { return len(st.passes) }

// Run runs the statement. It fails only if a halo does not fit in memory.
func (st *Statement) Run() error {
	for i, n := range st.noises {
		st.keys[2*i], st.keys[2*i+1] = n.Generator.Seed, n.Generator.Draws*expr.MaxSize
		n.Generator.Draws++
	}
	for _, p := range st.passes {
		if err := p.run(); err != nil {
			return err
		}
	}
	return nil
}
