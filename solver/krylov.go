package solver

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"
)

// errNotFinite is how a Krylov space reports NaN or an infinity.
var errNotFinite = errors.New(NotFinite.String())

// krylov is the thick-restart Lanczos relation F V = V T + v cᵀ, for a polynomial F of
// the operator. V is the first size vectors of the basis, and v is the next.
type krylov struct {
	*basis
	filter     *filter
	polynomial chebyshev

	size, steps int
	projected   *mat.SymDense // T, bordered by c in row size

	// The Ritz pairs of the last extend, lowest first, and their estimated residuals.
	ritz, couplings []float64
	rotation        mat.Dense
}

func newKrylov(b *basis, f *filter) *krylov {
	k := &krylov{basis: b, filter: f, polynomial: identity, projected: mat.NewSymDense(len(b.vectors), nil)}
	k.ritz, k.couplings = make([]float64, k.capacity()), make([]float64, k.capacity())
	k.lock(0)
	return k
}

func (k *krylov) capacity() int { return len(k.vectors) - 1 }

// extend fills the basis, and finds its Ritz pairs.
func (k *krylov) extend(ctx context.Context) error {
	m := k.capacity()
	for ; k.size < m; k.size++ {
		if err := interrupted(ctx); err != nil {
			return err
		}
		k.filter.apply(k.polynomial, k.vectors[k.size])
		alpha, beta := k.admit(k.size + 1)
		if !finite(alpha + beta) {
			return errNotFinite
		}
		k.projected.SetSym(k.size, k.size, alpha)
		k.projected.SetSym(k.size, k.size+1, beta)
		k.steps++
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(k.projected.SliceSym(0, m), true) {
		return errNotFinite
	}
	eigen.Values(k.ritz)
	eigen.VectorsTo(&k.rotation)
	for i := range m {
		k.couplings[i] = k.projected.At(m-1, m) * k.rotation.At(m-1, i)
	}
	return nil
}

// truncate keeps the first n Ritz values as T, with no border.
func (k *krylov) truncate(n int) {
	k.projected.Zero()
	for i := range n {
		k.projected.SetSym(i, i, k.ritz[i])
	}
	k.size = n
}

// restart shrinks a full basis to its n lowest Ritz vectors.
func (k *krylov) restart(n int) {
	k.rotate(k.rotation.Slice(0, k.capacity(), 0, n))
	k.vectors[n].Swap(k.vectors[k.capacity()])
	k.truncate(n)
	for i := range n {
		k.projected.SetSym(i, n, k.couplings[i])
	}
}

// lock takes the first n vectors of a restart as exact, and goes on from a random one.
func (k *krylov) lock(n int) {
	k.truncate(n)
	k.admitRandom(n)
}

// refilter starts a full basis anew with another polynomial, from the sum of its n
// lowest Ritz vectors.
func (k *krylov) refilter(p chebyshev, n int) {
	k.combine(0, k.capacity(), func(i int) complex128 {
		return complex(mat.Sum(k.rotation.Slice(i, i+1, 0, n)), 0)
	})
	k.place(0)
	k.truncate(0)
	k.polynomial = p
}

// exhausted reports whether further steps cannot improve Ritz pair i.
func (k *krylov) exhausted(i int) bool {
	return math.Abs(k.couplings[i]) <= 4*k.epsilon*max(-k.ritz[0], k.ritz[k.capacity()-1])
}
