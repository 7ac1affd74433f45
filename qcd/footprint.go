package qcd

import (
	"errors"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// The halos and messages of an operator and a solver, in those of one field. They are
// fitted to measured runs, since the garbage collector has a say.
const (
	quarkHalos, linkHalos = 13, 0.5
	cloverHalos           = 6 // its leaves reach diagonally, in six planes
)

// outline is what is known of an operator before it has links.
type outline struct {
	quark  expr.Shape
	clover bool
	// singular says that the term on a site has no inverse.
	singular bool
}

func outlineOf(g *lattice.Grid, action Action) (outline, error) {
	if action == nil {
		return outline{}, errors.New("a Dirac operator needs an action")
	}
	if err := checkSpacetime(g); err != nil {
		return outline{}, err
	}
	return action.outline(g)
}

// DiracBytes returns the memory that [NewDirac] takes in a process, or why it would
// refuse the action. It makes no field. On several ranks it makes an allowance for the
// gauge field's halo. Links that turn out to be in SU(3) may take a third less.
func DiracBytes(g *lattice.Grid, action Action, precision lattice.Precision) (int, error) {
	o, err := outlineOf(g, action)
	if err != nil {
		return 0, err
	}
	bytes := g.FieldBytes(expr.Vector(directions*len(steps)*colours*rowSize), precision, lattice.Both)
	halos := linkHalos
	if o.clover {
		halos = cloverHalos
		bytes += g.FieldBytes(packedShape, precision, lattice.Both) + g.FieldBytes(packedShape, precision, lattice.Even)
	}
	return bytes + int(halos*float64(g.HaloBytes(expr.LorentzColourMatrix, precision, lattice.Both))), nil
}

// CGBytes is like DiracBytes for [Dirac.NewCG] or, if the precision is
// [lattice.Mixed], for [Dirac.NewMixedCG]. It counts x, b and the operators' scratch,
// and on several ranks makes an allowance for halos.
func CGBytes(g *lattice.Grid, action Action, precision lattice.Precision) (int, error) {
	o, err := outlineOf(g, action)
	if err != nil {
		return 0, err
	}
	if err := checkRedBlack(g, o.singular); err != nil {
		return 0, err
	}
	// In half fields: x and b, the odd system, and the operator's scratch on each colour.
	const shared = 4 + 3 + 2
	half := func(precision lattice.Precision) int { return g.FieldBytes(o.quark, precision, lattice.Odd) }
	halos := func(precision lattice.Precision) int {
		return quarkHalos * g.HaloBytes(o.quark, precision, lattice.Odd)
	}
	if precision != lattice.Mixed {
		return (shared+2)*half(precision) + halos(precision), nil
	}
	// The second operator is only iterated with, which stores odd sites only on a domain wall.
	scratch := min(2, o.quark.Copies())
	return (shared+1)*half(lattice.Double) + halos(lattice.Double) + (scratch+4)*half(lattice.Single), nil
}
