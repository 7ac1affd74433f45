package expr

import (
	"slices"
	"strings"
	"sync"
)

// Gamma is one of the 16 Dirac matrices, or its negative, in Grid's chiral basis
// and with Grid's names. It is a spin matrix that only moves components and
// changes their signs, so multiplying by it costs nothing.
type Gamma uint8

// The matrices. Each is the product of the directions in its name, with no
// factor of i, and Gamma5 is GammaX GammaY GammaZ GammaT.
const (
	Identity Gamma = iota
	GammaX
	GammaY
	GammaZ
	GammaT
	Gamma5
	GammaXGamma5
	GammaYGamma5
	GammaZGamma5
	GammaTGamma5
	SigmaXY
	SigmaXZ
	SigmaXT
	SigmaYZ
	SigmaYT
	SigmaZT
	minus
)

var gammaNames = [minus]string{"Identity", "GammaX", "GammaY", "GammaZ", "GammaT", "Gamma5",
	"GammaXGamma5", "GammaYGamma5", "GammaZGamma5", "GammaTGamma5", "SigmaXY", "SigmaXZ", "SigmaXT", "SigmaYZ", "SigmaYT", "SigmaZT"}

// gammaRow is the one entry of a row.
type gammaRow struct {
	column int
	value  complex128
}

type gammaMatrix [4]gammaRow

func (m gammaMatrix) times(n gammaMatrix) gammaMatrix {
	for i, row := range m {
		m[i] = gammaRow{n[row.column].column, row.value * n[row.column].value}
	}
	return m
}

var gammaMatrices = sync.OnceValue(func() []gammaMatrix {
	factors := map[rune]gammaMatrix{
		'X': {{3, 1i}, {2, 1i}, {1, -1i}, {0, -1i}},
		'Y': {{3, -1}, {2, 1}, {1, 1}, {0, -1}},
		'Z': {{2, 1i}, {3, -1i}, {0, -1i}, {1, 1i}},
		'T': {{2, 1}, {3, 1}, {0, 1}, {1, 1}},
		'5': {{0, 1}, {1, 1}, {2, -1}, {3, -1}},
	}
	var all []gammaMatrix
	for _, sign := range []complex128{1, -1} {
		for _, name := range gammaNames {
			m := gammaMatrix{{0, sign}, {1, sign}, {2, sign}, {3, sign}}
			for _, letter := range name {
				if factor, ok := factors[letter]; ok {
					m = m.times(factor)
				}
			}
			all = append(all, m)
		}
	}
	return all
})

// Gammas returns the 16 matrices.
func Gammas() []Gamma {
	all := make([]Gamma, minus)
	for i := range all {
		all[i] = Gamma(i)
	}
	return all
}

// GammaMu returns GammaX, GammaY, GammaZ or GammaT for mu from 0 to 3.
func GammaMu(mu int) Gamma {
	if mu < 0 || mu > 3 {
		fail("there is no gamma matrix for direction %d", mu)
	}
	return GammaX + Gamma(mu)
}

// ParseGamma returns the matrix whose String is name.
func ParseGamma(name string) (Gamma, bool) {
	name, negative := strings.CutPrefix(name, "Minus")
	i := slices.Index(gammaNames[:], name)
	if negative {
		return Gamma(max(0, i)).Neg(), i >= 0
	}
	return Gamma(max(0, i)), i >= 0
}

// String returns a name such as "GammaX" or "MinusSigmaXY".
func (g Gamma) String() string { return [...]string{"", "Minus"}[g/minus] + gammaNames[g%minus] }

// Neg returns -g.
func (g Gamma) Neg() Gamma { return g ^ minus }

// Times returns the product g*h.
func (g Gamma) Times(h Gamma) Gamma {
	all := gammaMatrices()
	return Gamma(slices.Index(all, all[g].times(all[h])))
}

// Tensor implements [Expr].
func (g Gamma) Tensor() Tensor {
	v := NewValue(SpinMatrix)
	for i, row := range gammaMatrices()[g] {
		v.Data[2*(4*i+row.column)], v.Data[2*(4*i+row.column)+1] = real(row.value), imag(row.value)
	}
	return v.Tensor()
}
