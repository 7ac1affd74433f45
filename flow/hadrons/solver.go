package hadrons

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/solver"
)

// Solver is the object that says how to invert an action. It has no fields of its
// own: those are scratch of each module that solves.
type Solver struct {
	// inner is nil unless the solve is in mixed precision.
	outer, inner *Action
	goal         solver.Goal
	lenient      bool
	scratch      int
}

// leastResidual is about where the rounding of D x hides the true residual.
const leastResidual = 1e-16

// plan makes the solver under both of its names. NAME_subtract gives the solution
// less the guess, and the guess is zero.
func (s *Solver) plan(p *flow.Plan, precision lattice.Precision, actions ...string) (flow.Task, error) {
	if residual := s.goal.Tolerance; !(residual > 0 && residual < 1) {
		return nil, fmt.Errorf("option residual is %g: it must lie between 0 and 1", residual)
	} else if residual <= leastResidual && !s.lenient {
		return nil, fmt.Errorf("option residual is %g, and no true residual is that small in double precision: raise it, or use MSolver::RBPrecCGNoFail", residual)
	}
	g, err := spacetime(p)
	if err != nil {
		return nil, err
	}
	if s.scratch, err = qcd.CGBytes(g, s.outer.parameters, precision); err != nil {
		return nil, err
	}
	flow.Make(p, "", s, 0, actions...)
	flow.Offer(p, "_subtract", s, 0, actions...)
	return func(context.Context, *flow.Run) error { return nil }, nil
}

// Propagator is [qcd.Solver.Propagator], for the task of a module that has added
// [Solver.Scratch] to its plan.
func (s *Solver) Propagator(ctx context.Context, q, source *lattice.Field) (result solver.Result, err error) {
	d := s.outer.Dirac
	defer d.FreeScratch()
	var x, b stored
	for _, f := range []*stored{&x, &b} {
		if f.Field, err = d.NewField(); err != nil {
			return result, err
		}
		defer f.Free()
	}
	var cg *qcd.Solver
	if s.inner == nil {
		cg, err = d.NewCG(x.Field, b.Field)
	} else {
		defer s.inner.Dirac.FreeScratch()
		cg, err = d.NewMixedCG(s.inner.Dirac, x.Field, b.Field)
	}
	if err != nil {
		return result, err
	}
	defer cg.Free()
	cg.Lenient = s.lenient
	return cg.Propagator(ctx, q, source, s.goal)
}

// Scratch returns the bytes that [Solver.Propagator] takes while it runs.
func (s *Solver) Scratch() int { return s.scratch }

func needAction(p *flow.Plan, option, name string, precision lattice.Precision) (*Action, error) {
	a, err := input[*Action](p, option, name)
	if err == nil && a.Precision != precision {
		return nil, fmt.Errorf("option %s: %q is in %v precision and must be in %v; the types that end in an extra F are single", option, name, a.Precision, precision)
	}
	return a, err
}

func noGuesser(option, name string) error {
	if name != "" {
		return fmt.Errorf("option %s is %q: Weft has no guessers, so it must be empty", option, name)
	}
	return nil
}

// RBPrecCG is MSolver::RBPrecCG: conjugate gradients on the odd sites.
type RBPrecCG struct {
	Action       string `xml:"action"`
	MaxIteration int    `xml:"maxIteration"`
	// Residual bounds the true |b - Dx|/|b| of each column.
	Residual float64 `xml:"residual"`
	// Guesser must be empty.
	Guesser string `xml:"guesser"`
}

func (m *RBPrecCG) plan(p *flow.Plan, lenient bool) (flow.Task, error) {
	action, err := needAction(p, "action", m.Action, lattice.Double)
	if err := cmp.Or(noGuesser("guesser", m.Guesser), atLeast("maxIteration", m.MaxIteration, 1), err); err != nil {
		return nil, err
	}
	s := &Solver{outer: action, goal: solver.Goal{Tolerance: m.Residual, Iterations: m.MaxIteration}, lenient: lenient}
	return s.plan(p, lattice.Double, m.Action)
}

// Plan implements [flow.Module].
func (m *RBPrecCG) Plan(p *flow.Plan) (flow.Task, error) { return m.plan(p, false) }

// RBPrecCGNoFail is an [RBPrecCG] that keeps what it has when it misses the residual.
type RBPrecCGNoFail RBPrecCG

// Plan implements [flow.Module].
func (m *RBPrecCGNoFail) Plan(p *flow.Plan) (flow.Task, error) { return (*RBPrecCG)(m).plan(p, true) }

// MixedPrecisionRBPrecCG is an [RBPrecCG] that iterates with the single-precision twin
// of its action. It does not restart, so only the product of its two limits counts.
type MixedPrecisionRBPrecCG struct {
	InnerAction       string  `xml:"innerAction"`
	OuterAction       string  `xml:"outerAction"`
	MaxInnerIteration int     `xml:"maxInnerIteration"`
	MaxOuterIteration int     `xml:"maxOuterIteration"`
	Residual          float64 `xml:"residual"`
	// The guessers must be empty.
	InnerGuesser string `xml:"innerGuesser"`
	OuterGuesser string `xml:"outerGuesser"`
}

// Plan implements [flow.Module].
func (m *MixedPrecisionRBPrecCG) Plan(p *flow.Plan) (flow.Task, error) {
	inner, errInner := needAction(p, "innerAction", m.InnerAction, lattice.Single)
	outer, errOuter := needAction(p, "outerAction", m.OuterAction, lattice.Double)
	if err := cmp.Or(noGuesser("innerGuesser", m.InnerGuesser), noGuesser("outerGuesser", m.OuterGuesser),
		atLeast("maxInnerIteration", m.MaxInnerIteration, 1), atLeast("maxOuterIteration", m.MaxOuterIteration, 1), errInner, errOuter); err != nil {
		return nil, err
	}
	if inner.parameters != outer.parameters {
		return nil, fmt.Errorf("options innerAction and outerAction: %q and %q must be the same action with the same options, but for their precision", m.InnerAction, m.OuterAction)
	}
	iterations := int(min(math.MaxInt32, float64(m.MaxInnerIteration)*float64(m.MaxOuterIteration)))
	s := &Solver{outer: outer, inner: inner, goal: solver.Goal{Tolerance: m.Residual, Iterations: iterations}}
	return s.plan(p, lattice.Mixed, m.InnerAction, m.OuterAction)
}
