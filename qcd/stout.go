package qcd

import (
	"fmt"
	"math"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// Stout smears u in place, so many times, as Morningstar and Peardon do: a link U
// becomes exp(A) U, where A is the traceless anti-Hermitian part of rho S U†, and
// S is the sum of its six staples.
func Stout(u *lattice.Field, rho float64, steps int) error {
	if err := CheckGauge(u); err != nil {
		return err
	}
	if math.IsNaN(rho) || math.IsInf(rho, 0) || steps < 0 {
		return fmt.Errorf("stout smearing needs a finite rho and 0 or more steps, not %v and %d", rho, steps)
	}
	// In place, the scratch field would stay with the grid.
	next, err := u.Like()
	if err != nil {
		return err
	}
	defer next.Free()
	step := u.Grid().Prepare(lattice.Assign(next, eachLink(func(mu int) expr.Expr {
		loops := expr.Mul(staple(u, u, mu), expr.Adj(Link(u, mu)))
		return expr.Mul(ExpSU3(expr.Scale(rho, tracelessAntiHermitian(loops))), Link(u, mu))
	})))
	for range steps {
		step.Run()
		u.Swap(next)
	}
	return nil
}

func tracelessAntiHermitian(m expr.Expr) expr.Tensor {
	a := expr.Scale(0.5, expr.Sub(m, expr.Adj(m)))
	return expr.Sub(a, expr.Mul(expr.I, expr.Scale(1.0/colours, expr.Im(expr.Trace(a)))))
}

// ExpSU3 returns the exponential of a traceless anti-Hermitian colour matrix, in
// closed form.
func ExpSU3(a expr.Expr) expr.Tensor {
	// By Cayley and Hamilton, exp(iq) = f0 + f1 q + f2 q². The eigenvalues of q are
	// 2u and -u ± w, where |u| is largest, so the divisor vanishes only with q. The
	// digits that the f lose for a small q are made up by its powers.
	q := expr.Mul(expr.ComplexConst(-1i), a)
	square := expr.Mul(q, q)
	names := expr.Names{"q": q, "square": square, "c0": expr.Scale(1.0/3, expr.Re(expr.Trace(expr.Mul(square, q))))}
	for _, step := range [][2]string{
		{"c1", "re(tr(square))/2"},
		{"radius", "sqrt(c1/3)"},
		{"cosine", "min(1, abs(c0)/(2*radius^3))"},
		{"angle", "atan2(sqrt(1 - cosine^2), cosine)/3"},
		{"u", "where(c0 < 0, -radius, radius)*cos(angle)"},
		{"w", "sqrt(3)*radius*sin(angle)"},
		{"cosw", "cos(w)"},
		{"sinc", "where(w > 1e-10, sin(w)/w, 1)"},
		{"back", "cos(u) - I*sin(u)"},
		{"twice", "conj(back*back)"},
		{"scale", "1/(9*u^2 - w^2)"},
		{"tiny", "c1 < 1e-12"}, // q³ is lost in rounding, and radius³ could underflow
		{"f0", "where(tiny, 1, scale*((u^2 - w^2)*twice + back*(8*u^2*cosw + 2*I*u*(3*u^2 + w^2)*sinc)))"},
		{"f1", "where(tiny, I, scale*(2*u*twice - back*(2*u*cosw - I*(3*u^2 - w^2)*sinc)))"},
		{"f2", "where(tiny, -0.5, scale*(twice - back*(cosw + 3*I*u*sinc)))"},
	} {
		names[step[0]] = expr.MustParse(step[1], names)
	}
	return expr.MustParse("f0 + f1*q + f2*square", names)
}
