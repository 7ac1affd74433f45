package qcd

import (
	"fmt"
	"math"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// DomainWall is the Möbius operator (b W + 1) + (c W - 1) H, where W is the [Wilson]
// operator of mass -M5 on each of Ls slices, and
//
//	(H ψ)(s) = P₋ ψ(s+1) + P₊ ψ(s-1),   ψ(Ls) = -m ψ(0),   ψ(-1) = -m ψ(Ls-1)
//
// The slices are a field's [expr.Batch] index. With B and C zero it is Shamir's: b = 1, c = 0.
type DomainWall struct {
	Mass, M5 float64
	Ls       int
	B, C     float64
	Boundary Boundary
}

// MaxLs bounds the slices of a domain wall.
const MaxLs = 256

// kernel returns W.
func (w DomainWall) kernel() Wilson { return Wilson{Mass: -w.M5, Boundary: w.Boundary} }

// onSite returns the term that stays on a site, as own + next H.
func (w DomainWall) onSite() (own, next float64) {
	if w.shamir() {
		w.B = 1
	}
	return w.B*w.kernel().onSite() + 1, w.C*w.kernel().onSite() - 1
}

func (w DomainWall) shamir() bool { return (w.B == 0 || w.B == 1) && w.C == 0 }

func (w DomainWall) outline(*lattice.Grid) (outline, error) {
	if w.Ls < 2 || w.Ls > MaxLs {
		return outline{}, fmt.Errorf("a domain wall needs from 2 to %d slices, and Ls is %d", MaxLs, w.Ls)
	}
	if !finite(w.Mass, w.M5, w.B, w.C) {
		return outline{}, fmt.Errorf("a domain wall needs finite numbers, not %+v", w)
	}
	return outline{quark: expr.SpinColourVector.Vector(expr.Batch, w.Ls), singular: w.unladder(w.onSite()) == nil}, w.Boundary.check()
}

func (w DomainWall) build(d *Dirac, u *lattice.Field) error {
	d.wall = &w
	if err := w.kernel().build(d, u); err != nil {
		return err
	}
	if d.diagonal, d.inverse = w.ladder(w.onSite()), w.unladder(w.onSite()); !w.shamir() {
		d.spread = w.ladder(w.B, w.C)
	}
	return nil
}

// alongWalls returns the term that applies f to each chirality's slices, in the order
// in which H carries them.
func (w DomainWall) alongWalls(f func(slices []expr.Tensor) []expr.Tensor) term {
	return func(psi expr.Expr, adjoint bool) expr.Tensor {
		result := make([]expr.Expr, w.Ls)
		for s := range result {
			result[s] = expr.Const(0)
		}
		for i, chirality := range []expr.Tensor{plusChiral, minusChiral} {
			at := func(k int) int {
				if i == 0 == adjoint {
					return w.Ls - 1 - k
				}
				return k
			}
			slices := make([]expr.Tensor, w.Ls)
			for k := range slices {
				slices[k] = expr.Mul(chirality, expr.Peek(psi, expr.Batch, at(k)))
			}
			for k, x := range f(slices) {
				result[at(k)] = expr.Add(result[at(k)], x)
			}
		}
		return expr.Stack(expr.Batch, result...)
	}
}

// ladder returns own + next H.
func (w DomainWall) ladder(own, next float64) term {
	a, b, wrap := expr.NewParam(own), expr.NewParam(next), expr.NewParam(-w.Mass*next)
	return w.alongWalls(func(x []expr.Tensor) []expr.Tensor {
		y := []expr.Tensor{expr.Add(expr.Mul(a, x[0]), expr.Mul(wrap, x[w.Ls-1]))}
		for k := 1; k < w.Ls; k++ {
			y = append(y, expr.Add(expr.Mul(a, x[k]), expr.Mul(b, x[k-1])))
		}
		return y
	})
}

// unladder returns the inverse of own + next H, or nil if there is none. One
// recurrence finds what comes round through the mass, and a second all slices.
func (w DomainWall) unladder(own, next float64) term {
	ratio := -next / own
	closing := -w.Mass / (1 + w.Mass*math.Pow(ratio, float64(w.Ls)))
	if !finite(ratio, closing) {
		return nil
	}
	r, scale, wrap := expr.NewParam(ratio), expr.NewParam(1/own), expr.NewParam(closing)
	return w.alongWalls(func(x []expr.Tensor) (y []expr.Tensor) {
		var carried expr.Tensor
		for _, slice := range x {
			carried = expr.Add(slice, expr.Mul(r, carried))
		}
		carried = expr.Mul(wrap, carried)
		for _, slice := range x {
			carried = expr.Add(slice, expr.Mul(r, carried))
			y = append(y, expr.Mul(scale, carried))
		}
		return y
	})
}

// enter returns the lines that make the five-dimensional source b from a
// four-dimensional one, by way of the field chi.
func (w DomainWall) enter(d *Dirac, b, chi *lattice.Field, eta expr.Expr) []lattice.Line {
	walls := expr.Poke(expr.Poke(expr.Convert(expr.Const(0), d.shape), expr.Mul(plusChiral, eta), expr.Batch, 0), expr.Mul(minusChiral, eta), expr.Batch, w.Ls-1)
	lines := []lattice.Line{lattice.Assign(chi, walls)}
	for _, parity := range []lattice.Parity{lattice.Even, lattice.Odd} {
		hop := d.hop(siteLinks{d.links, d.links.fields[parity]}, chi, false)
		lines = append(lines, lattice.Assign(b.On(parity), expr.Sub(expr.Scale(1-w.C*(4-w.M5), chi), expr.Scale(w.C, hop))))
	}
	return lines
}
