package qcdtest

import (
	"math"
	"math/cmplx"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

// What Grid measures on the reference field of 4x4x4x8 sites.
const (
	Plaquette = 0.64196756914108166
	LinkTrace = 0.89418218994410292
)

// Reference returns a gauge field that is given by a formula, on any grid of four
// directions. Two rows of each link are those of the unit matrix plus noise of
// size 0.35, made orthonormal. It panics if the field cannot be made.
func Reference(g *lattice.Grid, options ...lattice.FieldOption) *lattice.Field {
	u, extents := lattice.Must(g.NewField(expr.LorentzColourMatrix, options...)), g.Extents()
	u.Fill(func(x []int, value []float64) {
		site := x[0] + extents[0]*(x[1]+extents[1]*(x[2]+extents[2]*x[3]))
		for mu := range 4 {
			for r, row := range referenceLink(4*site + mu) {
				copy(simd.View[complex128](value)[9*mu+3*r:], row[:])
			}
		}
	})
	return u
}

func referenceLink(link int) (m [3][3]complex128) {
	const seed, size = 1, 0.35
	for r := range 2 {
		for c := range 3 {
			n := uint64(2*((2*link+r)*3+c)) + seed<<32
			m[r][c] = complex(size*noise(n), size*noise(n+1))
		}
		m[r][r]++
	}
	normalize(&m[0])
	var overlap complex128
	for c := range 3 {
		overlap += cmplx.Conj(m[0][c]) * m[1][c]
	}
	for c := range 3 {
		m[1][c] -= overlap * m[0][c]
	}
	normalize(&m[1])
	for c := range 3 {
		j, k := (c+1)%3, (c+2)%3
		m[2][c] = cmplx.Conj(m[0][j]*m[1][k] - m[0][k]*m[1][j])
	}
	return m
}

func normalize(v *[3]complex128) {
	sum := 0.0
	for _, z := range v {
		sum += real(z)*real(z) + imag(z)*imag(z)
	}
	norm := math.Sqrt(sum)
	for c, z := range v {
		v[c] = complex(real(z)/norm, imag(z)/norm)
	}
}

// noise is SplitMix64, scaled to [-1, 1).
func noise(n uint64) float64 {
	z := n + 0x9E3779B97F4A7C15
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return 2*float64((z^z>>31)>>11)/(1<<53) - 1
}
