package lattice_test

import (
	"math"
	"math/bits"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

// diagonal returns so many particles along that of a cube, on several ranks.
func diagonal(t *testing.T, n int, target simd.Target) *lattice.Particles {
	x := make([][3]float64, n)
	for i := range x {
		at := float64(i) / float64(n)
		x[i] = [3]float64{at, at, at}
	}
	p := must(lattice.NewParticles(lattice.Box{Hi: [3]float64{1, 1, 1}}, x, nil, lattice.Options{Target: target, Decomposition: comms.Cartesian{3, 1, 2}}))
	t.Cleanup(p.Close)
	return p
}

// threefry2x64 has 20 rounds, and is written a round at a time.
func threefry2x64(key, x [2]uint64) [2]uint64 {
	k := [3]uint64{key[0], key[1], key[0] ^ key[1] ^ 0x1bd11bdaa9fc1a22}
	for round := 0; ; round++ {
		if s := round / 4; round%4 == 0 {
			x[0], x[1] = x[0]+k[s%3], x[1]+k[(s+1)%3]+uint64(s)
		}
		if round == 20 {
			return x
		}
		x[0] += x[1]
		x[1] = bits.RotateLeft64(x[1], [...]int{16, 42, 12, 31, 16, 32, 24, 21}[round%8]) ^ x[0]
	}
}

func TestParticleRandomHasThreefrysBits(t *testing.T) {
	if got := threefry2x64([2]uint64{}, [2]uint64{}); got != [2]uint64{0xc2b6e3a8c2c69865, 0x6f81ed42f350084d} {
		t.Fatalf("the reference gives %x, not Random123's known answer", got)
	}
	// As floats, these bits are denormal numbers and NaNs of both kinds.
	label := func(i int) uint64 { return uint64(i) + uint64(i%2)*0x7ff<<52 }
	for _, target := range simd.Supported() {
		p := diagonal(t, 37, target)
		for _, seed := range []uint64{0, 1, 0x7ff0000000000001} {
			random, field := must(p.NewRandom(seed, label)), must(p.NewField(expr.Vector(6)))
			draw := p.Prepare(lattice.Assign(field, random.Uniform(expr.Vector(6))))
			for _, n := range []uint64{0, 5, math.MaxUint64} {
				random.SetDraw(n)
				draw.Run()
				field.Read(func(i int, values []float64) {
					for c, got := range values {
						word := threefry2x64([2]uint64{seed, uint64(c / 4)}, [2]uint64{label(i), n})[c/2%2]
						if want := (float64(uint32(word>>(32-32*(c%2)))) + 0.5) / (1 << 32); got != want {
							t.Errorf("%v, seed %x, draw %x: component %d of particle %d is %v, want %v", target, seed, n, c, i, got, want)
						}
					}
				})
			}
		}
	}
}

func TestParticleRandomHasItsMoments(t *testing.T) {
	const particles, draws = 1000, 200
	p := diagonal(t, particles, simd.Supported()[0])
	random := must(p.NewRandom(3, func(i int) uint64 { return uint64(i) }))
	g := random.Gaussian(expr.Vector(3))
	names := expr.Names{"u": random.Uniform(expr.Real), "x": expr.Component(g, 0), "y": expr.Component(g, 1), "z": expr.Component(g, 2)}
	for formula, want := range map[string]struct{ mean, variance float64 }{
		"u": {0.5, 1.0 / 12}, "u^2": {1.0 / 3, 4.0 / 45},
		"x": {0, 1}, "y": {0, 1}, "z": {0, 1}, "x^2": {1, 2}, "y^2": {1, 2}, "z^2": {1, 2}, "x^3": {0, 15}, "z^4": {3, 96},
		"x*y": {0, 1}, "x*z": {0, 1}, "x^2*y^2": {1, 8},
	} {
		var sum, mean float64
		st := p.Prepare(lattice.SumInto(&sum, expr.MustParse(formula, names)))
		for draw := range uint64(draws) {
			random.SetDraw(draw)
			st.Run()
			mean += sum / (particles * draws)
		}
		if sigma := math.Sqrt(want.variance / (particles * draws)); !(math.Abs(mean-want.mean) < 4*sigma) {
			t.Errorf("the mean of %s is %v, want %v ± %.2g", formula, mean, want.mean, sigma)
		}
	}
}
