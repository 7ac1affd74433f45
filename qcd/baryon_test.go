package qcd_test

import (
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/qcdtest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

// epsilon lists the permutations of three things, the even ones first.
var epsilon = [6][3]int{{0, 1, 2}, {1, 2, 0}, {2, 0, 1}, {1, 0, 2}, {0, 2, 1}, {2, 1, 0}}

func epsilonSign(i int) complex128 { return complex(float64(1-i/3*2), 0) }

// plainBaryon is the formula of docs/gauge.md, index by index. quark(i, j) is
// propagator i as place j of the sink has it.
func plainBaryon(c qcd.BaryonChannel, quark func(i, j int) *quarkMatrix) (matrix [16]complex128) {
	if c.Shuffle == [3]int{} {
		c.Shuffle = [3]int{1, 2, 3}
	}
	atSource, atSink := []expr.Gamma{c.Source.A, c.Source.B, expr.Identity}, []expr.Gamma{c.Sink.A, expr.Identity, c.Sink.B}
	for w, to := range epsilon {
		var d [3]quarkMatrix
		sign := epsilonSign(w)
		for k, j := range to {
			if d[k] = quark(c.Shuffle[k]-1, j).between(atSink[j], atSource[k]); c.Quarks[c.Shuffle[k]-1] != c.Quarks[j] {
				sign = 0
			}
		}
		for e := range 36 {
			for s := range 256 {
				sinkSpin, sourceSpin := [3]int{s / 64, s / 4 % 4, s / 4 % 4}, [3]int{s / 16 % 4, s % 4, s % 4}
				term := sign * epsilonSign(e/6) * epsilonSign(e%6)
				for k, j := range to {
					term *= d[k][sinkSpin[j]][sourceSpin[k]][3*epsilon[e/6][j]+epsilon[e%6][k]]
				}
				matrix[s/16] += term
			}
		}
	}
	return matrix
}

func spinElements(matrices []expr.Value) (all []complex128) {
	for _, m := range matrices {
		for i := range 16 {
			all = append(all, m.Complex(i/4, i%4))
		}
	}
	return all
}

func TestBaryonEqualsTheEpsilonLoops(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{Decomposition: comms.Cartesian{1, 1, 1, 2}}, 3, 1, 1, 2)
	momenta, omega := [3][4]float64{{1}, {}, {-1}}, randomTransformation(g)
	var q, turned [3]expr.Expr
	var plain [3][]quarkMatrix
	var sunk [3][3][]expr.Value
	var plainSunk [2][3][3]quarkMatrix
	for i := range q {
		var f *lattice.Field
		f, plain[i] = noiseQuark(g, uint64(i))
		other := lattice.Must(f.Like())
		other.Set(expr.Mul(omega, f, expr.Adj(omega.At(0, 0, 0, 0))))
		q[i], turned[i] = f, other
		for j, p := range momenta {
			sunk[i][j] = qcd.Sink(f, qcd.Phase(g, p))
			for site, x := range qcdtest.Sites(g) {
				for s := range 16 {
					m := &plainSunk[x[3]][i][j][s/4][s%4]
					*m = m.Plus(planeWave(g, p, x), plain[i][site][s/4][s%4])
				}
			}
		}
	}
	source, sink := qcd.Interpolator{A: expr.GammaY, B: expr.SigmaXZ}, qcd.Interpolator{A: expr.SigmaZT, B: expr.GammaZGamma5.Neg()}
	for _, c := range []qcd.BaryonChannel{
		{Quarks: "uuu", Source: source, Sink: sink},
		{Quarks: "udu", Source: sink, Sink: source, Shuffle: [3]int{2, 3, 1}},
		{Quarks: "uds", Source: source, Sink: source, Shuffle: [3]int{3, 1, 2}},
	} {
		want, wantSunk := make([]complex128, 32), []complex128{}
		for site, x := range qcdtest.Sites(g) {
			for i, z := range plainBaryon(c, func(i, _ int) *quarkMatrix { return &plain[i][site] }) {
				want[16*x[3]+i] += planeWave(g, momenta[0], x) * z
			}
		}
		var traced []complex128
		for time := range 2 {
			m := plainBaryon(c, func(i, j int) *quarkMatrix { return &plainSunk[time][i][j] })
			w := want[16*time:] // γt exchanges spins 0 and 2, and 1 and 3
			wantSunk, traced = append(wantSunk, m[:]...), append(traced, (w[0]+w[5]+w[10]+w[15]-w[2]-w[7]-w[8]-w[13])/2)
		}
		phase := qcd.Phase(g, momenta[0])
		sameCorrelator(t, c, spinElements(lattice.Must(qcd.BaryonMatrix(q, c, phase))), want, 1e-13)
		sameCorrelator(t, c, spinElements(lattice.Must(qcd.SunkBaryonMatrix(sunk, c))), wantSunk, 1e-12)
		sameCorrelator(t, "in another gauge", lattice.Must(qcd.Baryon(turned, c, qcd.NegativeParity, phase)), traced, 1e-13)
	}

	sunk[0][2] = nil
	_, parity := qcd.Baryon(q, qcd.BaryonChannel{Quarks: "udu"}, 0, nil)
	_, letters := qcd.BaryonMatrix(q, qcd.BaryonChannel{Quarks: "ud"}, nil)
	_, missing := qcd.SunkBaryonMatrix(sunk, qcd.BaryonChannel{Quarks: "udu"})
	for i, err := range []error{parity, letters, missing, qcd.BaryonChannel{Quarks: "udu", Shuffle: [3]int{1, 1, 2}}.Check()} {
		if err == nil {
			t.Errorf("bad case %d is accepted", i)
		}
	}
}
