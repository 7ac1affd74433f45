package md

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md/snapshot"
)

// Potential is a [LennardJones] or a [PairPotential].
type Potential interface{ general() PairPotential }

// LennardJones is U(r) = 4ε((σ/r)¹² - (σ/r)⁶) between all atoms. Its fields are
// those of a [PairPotential].
type LennardJones struct {
	Epsilon, Sigma, Cutoff float64
	Shift                  Shift
	Tail                   bool
}

func (lj LennardJones) general() PairPotential {
	return PairPotential{Pairs: []Pair{{Epsilon: lj.Epsilon, Sigma: lj.Sigma, Cutoff: lj.Cutoff}}, Shift: lj.Shift, Tail: lj.Tail}
}

// PairPotential is any function of the distance of two atoms, with coefficients
// that depend on their types. The force is its symbolic derivative.
//
//	morse := md.PairPotential{Formula: "exp(-6*(r-1.1)) - 2*exp(-3*(r-1.1))", Cutoff: 3}
type PairPotential struct {
	// Formula is U in r, epsilon and sigma, as [expr.Parse] reads it. Form is U as an
	// expression. With neither it is Lennard-Jones.
	Formula string
	Form    Form
	// Pairs gives the coefficients. Type 0 is any type, and the last that applies
	// wins. A Formula or a Form that has no use for them needs none.
	Pairs []Pair
	// Cutoff is for the pairs that have none of their own. By default that is 2.5 sigma.
	Cutoff float64
	// Mix gives the coefficients of two unlike types that no pair applies to.
	Mix   Mix
	Shift Shift
	// Tail adds to energy and pressure what a uniform fluid beyond the cutoff
	// would give. It excludes a shift.
	Tail bool
}

func (p PairPotential) general() PairPotential { return p }

// Pair holds the coefficients between the atom types I and J.
type Pair = snapshot.Pair

// Form returns the energy of two atoms a distance r apart.
type Form func(r expr.Expr, c Coefficients) expr.Expr

// Coefficients stands for the numbers that depend on the types of two atoms.
type Coefficients struct {
	Epsilon, Sigma expr.Expr
	// Table returns one more, given its value for each two types i <= j.
	Table func(value func(i, j int) float64) expr.Expr
}

// Shift is how a potential is brought to zero at its cutoff.
type Shift uint8

// The shifts.
const (
	// NoShift truncates: the energy jumps at the cutoff.
	NoShift Shift = iota
	// EnergyShift takes U(r) - U(rc).
	EnergyShift
	// ForceShift takes U(r) - U(rc) - (r-rc) U'(rc), so the force is continuous too.
	ForceShift
)

func (s Shift) String() string { return [...]string{"none", "energy", "force"}[s] }

// Mix is the mean of two like pairs' sigmas and cutoffs. That of their epsilons is
// always geometric.
type Mix uint8

// The mixing rules.
const (
	Geometric Mix = iota
	Arithmetic
)

func (m Mix) String() string { return [...]string{"geometric", "arithmetic"}[m] }

func (m Mix) mean(a, b float64) float64 {
	if m == Arithmetic || a == b {
		return (a + b) / 2
	}
	return math.Sqrt(a * b)
}

func (p PairPotential) lennardJones() bool { return p.Form == nil && p.Formula == "" }

// energy returns U(r), unshifted.
func (p PairPotential) energy(r expr.Expr, c Coefficients) (u expr.Expr, err error) {
	switch {
	case p.lennardJones():
		s6 := expr.Pow(expr.Div(c.Sigma, r), 6)
		return expr.Mul(expr.Scale(4, c.Epsilon), expr.Sub(expr.Pow(s6, 2), s6)), nil
	case p.Form == nil:
		if u, err = expr.Parse(p.Formula, expr.Names{"r": r, "epsilon": c.Epsilon, "sigma": c.Sigma}); err != nil {
			return nil, fmt.Errorf("the potential cannot be read: %w", err)
		}
	case p.Formula == "":
		u = p.Form(r, c)
	default:
		return nil, errors.New("the potential has both a Formula and a Form: give one")
	}
	if shape := u.Tensor().Shape(); shape != expr.Real {
		return nil, fmt.Errorf("the potential is a %v, not a real number", shape)
	}
	return u, nil
}

// NeedsPairs reports whether the potential depends on epsilon or sigma.
func (p PairPotential) NeedsPairs() bool {
	c := Coefficients{expr.NewParam(1), expr.NewParam(1), func(func(i, j int) float64) expr.Expr { return expr.NewParam(1) }}
	u, err := p.energy(expr.NewSymbol("r", expr.Real), c)
	return err == nil && slices.ContainsFunc(expr.Params(u), func(x expr.Expr) bool { return x == c.Epsilon || x == c.Sigma })
}

// Between returns the coefficients of two types, with their cutoff filled in.
func (p PairPotential) Between(i, j int) (Pair, error) {
	i, j = min(i, j), max(i, j)
	for _, given := range slices.Backward(p.Pairs) {
		if cmp.Or(given.I, i) == i && cmp.Or(given.J, j) == j || cmp.Or(given.I, j) == j && cmp.Or(given.J, i) == i {
			pair := Pair{I: i, J: j, Epsilon: given.Epsilon, Sigma: given.Sigma, Cutoff: cmp.Or(given.Cutoff, p.Cutoff, 2.5*given.Sigma)}
			switch {
			case pair.Epsilon < 0 || !finite(pair.Epsilon):
				return pair, fmt.Errorf("epsilon is %g: it must not be negative", pair.Epsilon)
			case pair.Sigma < 0 || !finite(pair.Sigma) || pair.Sigma == 0 && pair.Epsilon != 0:
				return pair, fmt.Errorf("sigma is %g: it must be positive", pair.Sigma)
			case pair.Cutoff == 0: // a pair that is switched off
				return pair, nil
			}
			return pair, lattice.CheckCutoff(pair.Cutoff)
		}
	}
	if i == j && (len(p.Pairs) > 0 || p.NeedsPairs()) {
		return Pair{}, fmt.Errorf("atoms of type %d have no pair coefficients", i)
	} else if i == j {
		return Pair{I: i, J: j, Cutoff: p.Cutoff}, lattice.CheckCutoff(p.Cutoff)
	}
	a, errA := p.Between(i, i)
	b, errB := p.Between(j, j)
	return Pair{I: i, J: j, Epsilon: Geometric.mean(a.Epsilon, b.Epsilon), Sigma: p.Mix.mean(a.Sigma, b.Sigma), Cutoff: p.Mix.mean(a.Cutoff, b.Cutoff)}, cmp.Or(errA, errB)
}
