package solver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/weft-hpc/weft/lattice"
)

// Search says which eigenpairs [Lanczos] looks for, and with what means.
type Search struct {
	// Count is how many of the lowest are wanted.
	Count int
	// Basis is how many vectors are held before a restart: at least Count+2, and by
	// default 2 Count + 20. Lanczos takes three more fields than that.
	Basis int
	// Degree, if 3 or more, bounds the degree of a Chebyshev polynomial of the operator
	// that each step applies. It trades orthogonalisation for applications of the
	// operator. The interval that it damps is found as the search goes.
	Degree int
	// Seed chooses the random starting vectors.
	Seed uint64
}

// withDefaults also keeps the basis below the dimension of the space.
func (s Search) withDefaults(like *lattice.Field) (Search, error) {
	sites := like.Grid().Volume()
	if like.Parity() != lattice.Both {
		sites /= 2
	}
	dimension := sites * like.Shape().Len()
	switch s.Basis = cmp.Or(s.Basis, 2*s.Count+20); {
	case s.Count < 1 || s.Count > dimension-3:
		return s, fmt.Errorf("solver: %d eigenpairs: Lanczos finds from 1 to %d in a space of dimension %d", s.Count, dimension-3, dimension)
	case s.Basis < s.Count+2:
		return s, fmt.Errorf("solver: %d eigenpairs need a basis of at least %d, not %d", s.Count, s.Count+2, s.Basis)
	case s.Degree < 0:
		return s, fmt.Errorf("solver: a Chebyshev degree of %d", s.Degree)
	}
	s.Basis = min(s.Basis, dimension-1)
	return s, nil
}

// Eigenpairs is the low end of a Hermitian operator's spectrum.
type Eigenpairs struct {
	// Values rise, and each appears as often as it is degenerate.
	Values []float64
	// Vectors are orthonormal.
	Vectors []*lattice.Field
	// Residuals are the true |A v - λ v|.
	Residuals []float64
	// Top estimates the greatest eigenvalue, normally from a little above.
	Top float64
	// Iterations counts the Lanczos steps, each of which applies the polynomial once.
	Iterations int
}

// Free gives back the vectors.
func (e *Eigenpairs) Free() {
	for _, v := range e.Vectors {
		v.Free()
	}
}

// Lanczos returns the lowest eigenpairs of a Hermitian operator on fields like the
// given one, by thick restarts with full reorthogonalisation. The goal's tolerance
// bounds each |A v - λ v| relative to the operator's norm, and its iterations are
// checked at each restart.
//
// One starting vector reaches only one eigenvector of a degenerate eigenvalue. So
// once the pairs have converged, the search goes on from a random vector orthogonal
// to them, until that finds nothing lower. If Count ends within a degenerate set,
// the vectors span an arbitrary part of it.
func Lanczos(ctx context.Context, a Operator, like *lattice.Field, search Search, goal Goal) (*Eigenpairs, error) {
	search, err := search.withDefaults(like)
	if err != nil {
		return nil, err
	}
	if goal, err = goal.withDefaults(arithmeticOf(like)); err != nil {
		return nil, err
	}
	var w workspace
	defer w.free()
	vectors := make([]*lattice.Field, search.Basis+1)
	for i := range vectors {
		vectors[i] = w.like(like)
	}
	in, candidate := w.like(like), w.like(like)
	if w.err != nil {
		return nil, w.err
	}

	l := &lanczos{
		krylov: newKrylov(newBasis(vectors, candidate, search.Seed), newFilter(a, in, candidate)), Search: search, goal: goal,
		values: make([]float64, search.Count), residuals: make([]float64, search.Count),
	}
	err = l.converge(ctx)
	if errors.Is(err, errNotFinite) {
		return nil, &NotConverged{Result{l.steps, math.NaN()}, goal.Tolerance, NotFinite}
	}
	if err != nil {
		return nil, err
	}
	w.fields = w.fields[search.Count:]
	return l.eigenpairs(), nil
}

// lanczos steers a Krylov space to the wanted pairs.
type lanczos struct {
	*krylov
	Search
	goal Goal

	bottom, cut, top  float64 // the polynomial raises the spectrum below cut
	margin, norm      float64 // what top has to spare, and the operator's norm
	values, residuals []float64
	idle              int // checks that found a pair both exhausted and wanting
}

// survey bounds the spectrum from the first full basis.
func (l *lanczos) survey() {
	last := l.Basis - 1
	l.bottom, l.margin = l.ritz[0], (l.ritz[last]-l.ritz[0])/100
	l.top = l.ritz[last] + math.Abs(l.couplings[last]) + l.margin
	l.cut, l.norm = l.top, max(-l.bottom, l.ritz[last])
}

// retune starts a full basis anew with a better polynomial, if the window can be
// much narrower or the top was too low. Ritz value i is never below eigenvalue i,
// so the window keeps all the wanted ones.
func (l *lanczos) retune() bool {
	if l.Degree < 3 || l.steps >= l.goal.Iterations {
		return false
	}
	edge := l.Count + (l.Basis-l.Count)/4
	l.bottom = min(l.bottom, l.polynomial.inverse(l.ritz[0]))
	// The polynomial cannot tell from the cut what lies closer to it than this.
	resolution := (l.top - l.bottom) / math.Pow(2*float64(l.Degree), 2)
	cut := min(l.cut, l.polynomial.inverse(l.ritz[edge])+resolution)
	switch highest := l.polynomial.inverse(l.ritz[l.Basis-1]); {
	case l.margin <= l.goal.Tolerance*l.norm: // the spectrum is as good as one point
		return false
	case highest > l.top+l.margin/100:
		l.top = highest + l.margin
	case cut-l.bottom >= 0.7*(l.cut-l.bottom):
		return false
	}
	l.cut = cut
	l.refilter(newChebyshev(l.Degree, l.bottom, l.cut, l.top), edge+1)
	return true
}

// converge restarts until the wanted pairs meet the goal, and a search from a fresh
// vector has not lowered them.
func (l *lanczos) converge(ctx context.Context) error {
	var locked []float64
	for first := true; ; first = false {
		if err := l.extend(ctx); err != nil {
			return err
		}
		if first {
			l.survey()
		}
		if locked == nil && l.retune() {
			continue
		}
		l.restart((l.Count + l.Basis) / 2)
		if tolerance := l.goal.Tolerance * l.norm; l.check(tolerance) {
			if locked == nil || floats.Distance(locked, l.values, math.Inf(1)) > 2*tolerance {
				locked = slices.Clone(l.values)
				l.lock(l.Count)
			} else if l.nothingLower(tolerance) {
				return nil
			}
		}
		switch {
		case l.idle == patience:
			return l.missed(Stagnated)
		case l.steps >= l.goal.Iterations:
			return l.missed(OutOfIterations)
		}
	}
}

// check reports whether the wanted pairs have converged. It starts at the highest,
// which is the slowest. A pair that can still improve must do better than the
// tolerance, since locking freezes its error into those found later.
func (l *lanczos) check(tolerance float64) bool {
	for i := l.Count - 1; i >= 0; i-- {
		l.values[i], l.residuals[i] = l.filter.rayleigh(l.vectors[i])
		switch exhausted := l.exhausted(i); {
		case exhausted && !(l.residuals[i] <= tolerance):
			l.idle++
			return false
		case !exhausted && !(l.residuals[i] <= tolerance/2):
			return false
		}
	}
	l.idle = 0
	return true
}

// nothingLower reports whether the first unwanted pair is so well converged that a
// lower one would have shown. Its vector has at most residual/gap of such a one.
func (l *lanczos) nothingLower(tolerance float64) bool {
	value, residual := l.filter.rayleigh(l.vectors[l.Count])
	return residual <= max(1e-4*(value-l.values[l.Count-1]), math.Sqrt(float64(l.Count+1))*tolerance)
}

func (l *lanczos) missed(cause Cause) error {
	return &NotConverged{Result{l.steps, slices.Max(l.residuals) / l.norm}, l.goal.Tolerance, cause}
}

// eigenpairs sorts the pairs, since rounding may have disordered degenerate ones.
func (l *lanczos) eigenpairs() *Eigenpairs {
	e, order := &Eigenpairs{Values: l.values, Top: l.top, Iterations: l.steps}, make([]int, l.Count)
	floats.ArgsortStable(e.Values, order)
	for _, i := range order {
		e.Vectors, e.Residuals = append(e.Vectors, l.vectors[i]), append(e.Residuals, l.residuals[i])
	}
	return e
}
