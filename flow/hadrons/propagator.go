package hadrons

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

// Propagator is the object whose Field has a spin-colour matrix at each site.
type Propagator struct {
	stored
	// Source names what it was solved for, in the catalogue of results.
	Source string
}

// Propagator5D is the object whose Field has a batch of spin-colour matrices, one for
// each slice of a domain wall.
type Propagator5D struct{ stored }

// propagator is a [Propagator] or a [Source].
type propagator interface {
	field() *lattice.Field
	origin() string
}

func (q *Propagator) field() *lattice.Field { return q.Field }
func (q *Propagator) origin() string        { return q.Source }
func (s *Source) field() *lattice.Field     { return s.Field }
func (s *Source) origin() string            { return "" }

func matrix(q propagator) expr.Expr { return expr.Convert(q.field(), expr.SpinColourMatrix) }

// sourceColumn lists the sources of some propagators, each once.
func sourceColumn(quarks ...propagator) flow.Column {
	var names []string
	for _, q := range quarks {
		if name := q.origin(); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return flow.Text("source", strings.Join(names, " "))
}

// GaugeProp is MFermion::GaugeProp. It makes a [Propagator]. On a domain wall it also
// offers NAME_5d, a [Propagator5D], if a field can have that many slices.
type GaugeProp struct {
	Source string `xml:"source"`
	Solver string `xml:"solver"`
}

// Plan implements [flow.Module].
func (m *GaugeProp) Plan(p *flow.Plan) (flow.Task, error) {
	g, errGrid := spacetime(p)
	source, errSource := input[propagator](p, "source", m.Source)
	s, errSolver := input[*Solver](p, "solver", m.Solver)
	if err := cmp.Or(errSource, errSolver, errGrid); err != nil {
		return nil, err
	}
	q, whole := &Propagator{Source: m.Source}, new(Propagator5D)
	flow.Make(p, "", q, doubleBytes(g, expr.SpinColourMatrix))
	p.Scratch(s.Scratch())
	var wholeShape expr.Shape
	if wall, ok := s.outer.parameters.(qcd.DomainWall); ok && wall.Ls*expr.SpinColourMatrix.Size() <= expr.MaxSize {
		wholeShape = expr.SpinColourMatrix.Vector(expr.Batch, wall.Ls)
		flow.Offer(p, "_5d", whole, doubleBytes(g, wholeShape))
	}
	return func(ctx context.Context, r *flow.Run) (err error) {
		solved, shape := &q.stored, expr.SpinColourMatrix
		if r.Wanted("_5d") {
			solved, shape = &whole.stored, wholeShape
		}
		if solved.Field, err = g.NewField(shape); err != nil {
			return err
		}
		result, err := s.Propagator(ctx, solved.Field, source.field())
		if err != nil {
			return err
		}
		if r.Note("%d iterations, residual %.1e", result.Iterations, result.Residual); result.Residual > s.goal.Tolerance {
			r.Note("not converged")
		}
		if r.Wanted("_5d") {
			return q.set(g, expr.SpinColourMatrix, qcd.OnWalls(whole.Field))
		}
		return nil
	}, nil
}
