package qcd

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// Boundary is what a quark picks up besides the links. The zero value is periodic.
type Boundary struct {
	// Phase multiplies a hop forwards over the lattice's edge, and its conjugate one
	// backwards. Zero stands for 1.
	Phase [4]complex128
	// Twist is a momentum in units of 2π/L, spread evenly over an axis' links.
	Twist [4]float64
}

// Antiperiodic is the usual boundary: periodic in space and antiperiodic in time.
var Antiperiodic = Boundary{Phase: [4]complex128{1, 1, 1, -1}}

func (b Boundary) check() error {
	for mu, z := range b.Phase {
		if !finite(real(z), imag(z), b.Twist[mu]) {
			return fmt.Errorf("the boundary has the phases %v and the twists %v: all must be finite", b.Phase, b.Twist)
		}
	}
	return nil
}

func finite(numbers ...float64) bool {
	for _, x := range numbers {
		if !(math.Abs(x) <= math.MaxFloat64) {
			return false
		}
	}
	return true
}

// number returns a constant that is real if it can be, which halves a product's work.
func number(z complex128) expr.Tensor {
	if imag(z) == 0 {
		return expr.Const(real(z))
	}
	return expr.ComplexConst(z)
}

// links is an operator's own copy of a gauge field. A hop is bound by memory, and runs
// fastest on one stream of it. So a site has the eight links that lead to it, in the
// order of their use, each colour has a field of its own, and a link has only two rows
// where the third follows from them.
type links struct {
	fields   map[lattice.Parity]*lattice.Field
	rows     int
	boundary Boundary
}

// rowSize is the real numbers in a row of a link.
const rowSize = 6

// steps are the two directions along an axis, in the order of the links.
var steps = [...]int{1, -1}

func (d *Dirac) copyLinks(u *lattice.Field, boundary Boundary) error {
	l := &links{fields: map[lattice.Parity]*lattice.Field{}, rows: 3, boundary: boundary}
	var off expr.Tensor
	for mu := range 4 {
		for _, link := range []expr.Tensor{Link(u, mu), expr.Adj(Link(u, mu))} {
			off = expr.Max(off, expr.Norm2(expr.Sub(link, CompleteSU3(link))))
		}
	}
	switch worst := math.Sqrt(lattice.Max(off)); {
	case !finite(worst):
		return errors.New("the gauge field has a number that is not finite")
	case d.shape.Copies() > 1: // the slices share the reading, but not the rebuilding
	case worst < map[lattice.Precision]float64{lattice.Double: 1e-14, lattice.Single: 1e-6}[d.precision]:
		l.rows = 2
	}
	var eight []expr.Tensor
	for mu := range 4 {
		eight = append(eight, Link(u, mu), expr.Adj(expr.Shift(Link(u, mu), mu, -1)))
	}
	size := l.rows * rowSize
	value := expr.Assemble(expr.Vector(len(eight)*size), func(i int) expr.Expr { return expr.Component(eight[i/size], i%size) })
	parities := []lattice.Parity{lattice.Even, lattice.Odd}
	if !checkered(d.grid) {
		parities = []lattice.Parity{lattice.Both}
	}
	d.links = l
	for _, parity := range parities {
		f, err := d.own(value.Shape(), parity)
		if err != nil {
			return err
		}
		l.fields[parity] = f
		f.Set(value)
	}
	return nil
}

// linksTo returns the links of some sites. Those of all sites are gathered when first needed.
func (d *Dirac) linksTo(parity lattice.Parity) (siteLinks, error) {
	l := d.links
	if l.fields[parity] == nil {
		whole, err := d.own(l.fields[lattice.Even].Shape(), parity)
		if err != nil {
			return siteLinks{}, err
		}
		l.fields[parity] = whole
		for _, half := range []lattice.Parity{lattice.Even, lattice.Odd} {
			whole.On(half).Set(l.fields[half])
		}
	}
	return siteLinks{l, l.fields[parity]}, nil
}

type siteLinks struct {
	*links
	field *lattice.Field
}

func (l siteLinks) link(mu, step int) expr.Tensor {
	size := l.rows * rowSize
	link := expr.Assemble(expr.ColourMatrix, func(i int) expr.Expr { return expr.Component(l.field, (2*mu+(1-step)/2)*size+i%size) })
	if l.rows == 2 {
		return CompleteSU3(link)
	}
	return link
}

// transport returns a colour vector from the next site along mu, forwards if step is
// 1 and backwards if it is -1, carried here and multiplied by a weight.
func (l siteLinks) transport(v expr.Expr, mu, step int, weight expr.Expr) expr.Tensor {
	g := l.field.Grid()
	n := float64(g.Extents()[mu])
	twist := cmplx.Rect(1, 2*math.Pi*l.boundary.Twist[mu]/n)
	factor := number(twist)
	if z := l.boundary.Phase[mu]; z != 0 && z != 1 {
		factor = expr.Where(expr.Equal(g.Coordinate(mu), expr.Const((n-1)*float64(1+step)/2)), number(z*twist), factor)
	}
	if step < 0 {
		factor = expr.Conj(factor)
	}
	return expr.Mul(expr.Mul(weight, factor), expr.Mul(l.link(mu, step), expr.Shift(v, mu, step)))
}
