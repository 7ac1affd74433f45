package solver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// MultiShiftCG solves (A + σ) x = b for several shifts σ, with one application of A
// in an iteration. A plus the least shift must be Hermitian and positive.
type MultiShiftCG struct {
	work    workspace
	cg      *CG // on the solution of the least shift
	shift   expr.Param
	shifts  []float64
	x       []*lattice.Field
	least   int
	results []Result

	followers []*follower
	tolerance float64
	lag       float64 // beta/alpha of the previous step
}

// follower is the recurrence of a greater shift, whose residual is zeta times CG's.
type follower struct {
	index              int
	active             bool
	ratio              float64 // of zeta to the previous zeta
	zeta, stride, beta expr.Param

	clear, start, update *lattice.Statement
}

// NewMultiShiftCG returns a solver of (a + shifts[i]) x[i] = b. The x must have one
// precision and one boundary. It takes the fields of [NewCG], and one more for each
// shift but the least.
func NewMultiShiftCG(a Operator, shifts []float64, x []*lattice.Field, b *lattice.Field) (*MultiShiftCG, error) {
	if len(x) != len(shifts) || len(x) == 0 {
		return nil, fmt.Errorf("solver: %d shifts and %d solutions: there must be as many, and at least one", len(shifts), len(x))
	}
	for i, shift := range shifts {
		if !finite(shift) {
			return nil, fmt.Errorf("solver: shift %d is %g", i, shift)
		}
		if x[i].Precision() != x[0].Precision() {
			return nil, errors.New("solver: the solutions differ in precision")
		}
	}
	if err := checkSpace(append(slices.Clone(x), b)...); err != nil {
		return nil, err
	}
	m := &MultiShiftCG{shifts: slices.Clone(shifts), x: slices.Clone(x), least: slices.Index(shifts, slices.Min(shifts)), results: make([]Result, len(x))}
	var err error
	if m.cg, err = NewCG(shifted(a, &m.shift), x[m.least], b); err != nil {
		return nil, err
	}
	for i := range x {
		if i == m.least {
			continue
		}
		p := m.work.like(x[i])
		if m.work.err != nil {
			m.Free()
			return nil, m.work.err
		}
		m.followers = append(m.followers, newFollower(i, x[i], p, m.cg.r))
	}
	return m, nil
}

func newFollower(index int, x, p, r *lattice.Field) *follower {
	f, g := &follower{index: index}, x.Grid()
	f.clear = g.Prepare(zero(x))
	f.start = g.Prepare(lattice.Assign(p, r))
	f.update = g.Prepare(lattice.Assign(x, plus(x, &f.stride, p)), lattice.Assign(p, plus(expr.Mul(&f.zeta, r), &f.beta, p)))
	return f
}

// Solve implements [Solver]. It starts every x from zero, recomputes each shift's
// residual, and polishes any that misses the goal with CG. The result has all the
// iterations, and the greatest residual.
func (m *MultiShiftCG) Solve(ctx context.Context, goal Goal) (Result, error) {
	system := m.cg.system
	goal, err := goal.withDefaults(system.arithmetic)
	if err != nil {
		return Result{}, err
	}
	clear(m.results)
	system.clear.Run()
	for _, f := range m.followers {
		f.clear.Run()
	}
	m.tolerance, m.shift.Value = goal.Tolerance, m.shifts[m.least]
	total, err := system.solve(ctx, goal, 0, m, m.cg.drop)
	m.results[m.least] = total

	for _, f := range m.followers {
		polished, failure := m.polish(ctx, goal, total.Iterations, f.index)
		own := &m.results[f.index]
		*own = Result{own.Iterations + polished.Iterations - total.Iterations, polished.Residual}
		total, err = Result{polished.Iterations, max(total.Residual, polished.Residual)}, cmp.Or(err, failure)
	}
	if err == nil {
		return total, nil
	}
	if missed, ok := errors.AsType[*NotConverged](err); ok {
		missed.Result = total
	}
	return total, err
}

func (m *MultiShiftCG) polish(ctx context.Context, goal Goal, spent, i int) (Result, error) {
	m.x[m.least].Swap(m.x[i])
	defer m.x[m.least].Swap(m.x[i])
	m.shift.Value = m.shifts[i]
	return m.cg.system.solve(ctx, goal, spent, m.cg, m.cg.drop)
}

// Results returns, for each shift of the last solve, its true residual and the
// iterations that changed its x.
func (m *MultiShiftCG) Results() []Result { return slices.Clone(m.results) }

// Free implements [Solver].
func (m *MultiShiftCG) Free() {
	m.cg.Free()
	m.work.free()
}

// begin starts the followers with the first leg. A recomputed residual is not
// parallel to theirs, so they drop out after it.
func (m *MultiShiftCG) begin(unit float64, first bool) {
	m.cg.begin(unit, first)
	m.lag = 0
	for _, f := range m.followers {
		if f.active = first; first {
			f.zeta.Value, f.ratio = 1, 1
			f.start.Run()
		}
	}
}

func (m *MultiShiftCG) step() (float64, Cause) {
	norm, cause := m.cg.step()
	if cause != none {
		return norm, cause
	}
	alpha, beta := m.cg.alpha, m.cg.beta.Value
	for _, f := range m.followers {
		if !f.active {
			continue
		}
		f.ratio = 1 / (1 + alpha*(m.shifts[f.index]-m.shift.Value+m.lag*(1-f.ratio)))
		f.zeta.Value *= f.ratio
		f.stride.Value, f.beta.Value = m.cg.stride.Value*f.ratio, beta*f.ratio*f.ratio
		f.update.Run()
		f.active = f.zeta.Value*norm > m.tolerance
		m.results[f.index].Iterations++
	}
	m.lag = beta / alpha
	return norm, none
}

func (m *MultiShiftCG) end() { m.cg.end() }
