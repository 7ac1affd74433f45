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

// Solver is the object that inverts an action.
type Solver struct {
	// inner is nil unless the solve is in mixed precision.
	outer, inner *Action
	goal         solver.Goal
	lenient      bool
	// scratch is the size of the workspace, or zero if that is kept between solves.
	scratch int

	x, b stored
	cg   *qcd.Solver
}

// keptBytes is the largest workspace that outlives a solve. A small one takes about as
// long to prepare as to solve with, and a large one would crowd out other modules.
const keptBytes = 32 << 20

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
	// The solvers of one action share its scratch fields, so all must choose alike.
	kept := 0
	if plain, _ := qcd.CGBytes(g, s.outer.parameters, lattice.Double); plain <= keptBytes {
		kept, s.scratch = s.scratch, 0
	}
	flow.Make(p, "", s, kept, actions...)
	flow.Offer(p, "_subtract", s, kept, actions...)
	return func(context.Context, *flow.Run) error { return nil }, nil
}

// Scratch returns the bytes that [Solver.Propagator] takes while it runs.
func (s *Solver) Scratch() int { return s.scratch }

// Propagator is [qcd.Solver.Propagator], for the task of a module that has added
// [Solver.Scratch] to its plan.
func (s *Solver) Propagator(ctx context.Context, q, source *lattice.Field) (solver.Result, error) {
	if s.scratch > 0 {
		defer s.Free()
	}
	if s.cg == nil {
		if err := s.prepare(); err != nil {
			return solver.Result{}, err
		}
	}
	s.cg.Lenient = s.lenient
	return s.cg.Propagator(ctx, q, source, s.goal)
}

func (s *Solver) prepare() (err error) {
	d := s.outer.Dirac
	for _, f := range []*stored{&s.x, &s.b} {
		if f.Field, err = d.NewField(); err != nil {
			return err
		}
	}
	if s.inner == nil {
		s.cg, err = d.NewCG(s.x.Field, s.b.Field)
	} else {
		s.cg, err = d.NewMixedCG(s.inner.Dirac, s.x.Field, s.b.Field)
	}
	return err
}

// Free gives the workspace back. The next solve makes another.
func (s *Solver) Free() {
	if s.cg != nil {
		s.cg.Free()
		s.cg = nil
	}
	s.x.Free()
	s.b.Free()
	for _, a := range []*Action{s.outer, s.inner} {
		if s.scratch > 0 && a != nil && a.Dirac != nil {
			a.Dirac.FreeScratch()
		}
	}
}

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
