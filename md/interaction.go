package md

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// interaction is a potential for the types of atom that a system has. It numbers
// those from 0, as kinds.
type interaction struct {
	PairPotential
	types []int  // of each kind
	pairs []Pair // each once

	r      *expr.Symbol
	u      expr.Expr // unshifted
	cutoff *expr.Param
	values map[*expr.Param][][]float64

	longest float64 // cutoff
	// small and large bound the atoms' sigma, and strong their epsilon.
	small, large, strong float64
	// probe evaluates u at the distance at.
	at    *expr.Param
	probe *expr.Arguments
}

func newInteraction(potential Potential, types []int) (*interaction, error) {
	if potential == nil {
		return nil, errors.New("there is no potential")
	}
	if len(types) > lattice.MaxTypes {
		return nil, fmt.Errorf("the atoms have %d types: a run takes up to %d", len(types), lattice.MaxTypes)
	}
	n := &interaction{PairPotential: potential.general(), types: types, r: expr.NewSymbol("r", expr.Real),
		values: map[*expr.Param][][]float64{}, small: math.Inf(1), at: expr.NewParam(0)}
	if n.Tail && n.Shift != NoShift {
		return nil, errors.New("the tail correction holds only for an unshifted potential: drop the one or the other")
	}
	between := map[[2]int]Pair{}
	for a, i := range types {
		for _, j := range types[a:] {
			pair, err := n.Between(i, j)
			if err != nil {
				return nil, err
			}
			between[[2]int{i, j}], n.pairs = pair, append(n.pairs, pair)
			if sigma := pair.Size(); sigma > 0 {
				n.small, n.large = min(n.small, sigma), max(n.large, sigma)
			}
			n.longest, n.strong = max(n.longest, pair.Cutoff), max(n.strong, pair.Epsilon)
		}
	}
	n.cutoff = n.table(func(i, j int) float64 { return between[[2]int{i, j}].Cutoff })
	var err error
	if n.u, err = n.energy(n.r, Coefficients{
		Epsilon: n.table(func(i, j int) float64 { return between[[2]int{i, j}].Epsilon }),
		Sigma:   n.table(func(i, j int) float64 { return between[[2]int{i, j}].Sigma }),
		Table:   func(value func(i, j int) float64) expr.Expr { return n.table(value) },
	}); err != nil {
		return nil, err
	}
	if reads := expr.Reads(n.u); len(reads) > 1 || len(reads) == 1 && reads[0].Symbol != n.r {
		return nil, errors.New("the potential may depend only on r and on coefficients")
	}
	n.probe = expr.NewArguments(expr.Substitute(n.u, n.r, n.at))
	u := n.shifted()
	felt := expr.NewArguments(expr.Substitute(u, n.r, n.at), expr.Substitute(expr.Neg(expr.Derivative(u, n.r)), n.r, n.at))
	return n, cmp.Or(lattice.CheckCutoff(n.longest), n.eachPair(func(a, b int, cutoff float64) error {
		n.at.Value = 0.99 * cutoff
		for i, x := range felt.Floats() {
			if !finite(x) {
				return fmt.Errorf("the %s between types %d and %d is %g at r = %g, with shift %v: it must be finite up to the cutoff",
					[...]string{"potential", "force"}[i], types[a], types[b], x, n.at.Value, n.Shift)
			}
		}
		return nil
	}))
}

func (n *interaction) table(value func(i, j int) float64) *expr.Param {
	param := expr.NewParam(0)
	for _, i := range n.types {
		var row []float64
		for _, j := range n.types {
			row = append(row, value(min(i, j), max(i, j)))
		}
		n.values[param] = append(n.values[param], row)
	}
	return param
}

// eachPair calls visit for each two kinds that interact, with their coefficients in
// force for evaluate. It must not be called once a stencil has taken those over.
func (n *interaction) eachPair(visit func(a, b int, cutoff float64) error) error {
	for a := range n.types {
		for b := range a + 1 {
			for param, values := range n.values {
				param.Value = values[a][b]
			}
			if n.cutoff.Value == 0 {
				continue
			}
			if err := visit(b, a, n.cutoff.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (n *interaction) evaluate(r float64) float64 {
	n.at.Value = r
	return n.probe.Floats()[0]
}

// shifted returns U(r) as the atoms feel it.
func (n *interaction) shifted() expr.Expr { return shifted(n.u, n.r, n.cutoff, n.Shift) }

func shifted(u expr.Expr, r *expr.Symbol, cutoff expr.Expr, shift Shift) expr.Expr {
	lowered := expr.Sub(u, expr.Substitute(u, r, cutoff))
	switch shift {
	case EnergyShift:
		return lowered
	case ForceShift:
		return expr.Sub(lowered, expr.Mul(expr.Sub(r, cutoff), expr.Substitute(expr.Derivative(u, r), r, cutoff)))
	default:
		return u
	}
}

// tail is what the pairs beyond the cutoff add, times the volume.
type tail struct{ energy, virial float64 }

// tail integrates over a uniform fluid with so many atoms of each kind.
func (n *interaction) tail(box lattice.Box, counts []float64) (t tail, err error) {
	if !n.Tail {
		return t, nil
	}
	if walled(box) != nil {
		return t, errors.New("the tail correction is for a uniform fluid, so it cannot go with walls")
	}
	d := float64(box.Dimensions())
	err = n.eachPair(func(a, b int, cutoff float64) error {
		// With r = cutoff/x², an inverse power becomes a polynomial.
		integrand := func(x float64) float64 { return 2 * math.Pow(x, -2*d-1) * n.evaluate(cutoff/(x*x)) }
		coarse, fine := quad.Fixed(integrand, 0, 1, 50, nil, 0), quad.Fixed(integrand, 0, 1, 100, nil, 0)
		if edge := n.evaluate(cutoff); !(math.Abs(fine-coarse) <= 1e-6*(math.Abs(fine)+math.Abs(edge))) {
			return errors.New("the potential does not die away fast enough to have a tail correction")
		}
		weight := (d - 1) * math.Pi * math.Pow(cutoff, d) * counts[a] * counts[b]
		if a != b {
			weight *= 2
		}
		t.energy += weight * fine
		t.virial += weight * (d*fine + n.evaluate(cutoff)) // by parts
		return nil
	})
	return t, err
}

// MixedReach is the longest cutoff, in sigma, at which a reproducible run can be in
// mixed precision. Exact sums in float32 would round away the forces from further
// off, so beyond it the run is in double.
const MixedReach = 3

// options returns those of the stencil, but for its types and its scale.
func (n *interaction) options(config *Config) lattice.PairOptions {
	o := lattice.PairOptions{Cutoff: n.longest, Precision: config.Precision, Skin: min(max(0.16*n.large, 0.03*n.longest), 0.15*n.longest)}
	for _, p := range n.pairs {
		if sigma := p.Size(); sigma > 0 {
			o.Force = max(o.Force, 660*p.Epsilon*n.longest/(sigma*sigma))
		}
		if config.Machine.Reproducible && p.Cutoff > MixedReach*p.Size() {
			o.Precision = lattice.Double
		}
	}
	if !n.lennardJones() { // the stencil raises this until it fits
		o.Force = 0x1p-40 * cmp.Or(o.Force, 1)
	}
	if n.strong > 0 || !n.lennardJones() {
		o.MaxMove = n.small // any further, and it could have jumped through another atom
	}
	return o
}
