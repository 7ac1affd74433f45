package hadrons

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/internal/hdf5"
	"github.com/weft-hpc/weft/lattice"
)

// dense is a spin-colour matrix, indexed by 3 spin + colour.
type dense [12][12]complex128

func (a dense) times(b dense) (c dense) {
	for i := range 144 {
		for k := range 12 {
			c[i/12][i%12] += a[i/12][k] * b[k][i%12]
		}
	}
	return c
}

func (a dense) adj() (c dense) {
	for i := range 144 {
		c[i/12][i%12] = cmplx.Conj(a[i%12][i/12])
	}
	return c
}

func denseOf(element func(row, column int) complex128) (m dense) {
	for i := range 144 {
		m[i/12][i%12] = element(i/12, i%12)
	}
	return m
}

func spinColour(v expr.Value) dense {
	return denseOf(func(r, c int) complex128 { return v.Complex(r/3, c/3, r%3, c%3) })
}

func gamma(name string) dense {
	g, _ := expr.ParseGamma(name)
	return spinColour(expr.Eval(expr.Convert(g, expr.SpinColourMatrix)))
}

// The tests contract noise on a line of three sites in x. noise[x][t] is a copy of it.
type noise [3][]dense

func wave(p float64, x int) complex128 { return cmplx.Rect(1, 2*math.Pi*p*float64(x)/3) }

func addNoise(w *flow.Workflow, name string) *noise {
	host := new(noise)
	w.Add(name, &planned{func(p *flow.Plan) (flow.Task, error) {
		g, err := p.Grid()
		q := new(Propagator)
		flow.Make(p, "", q, 0)
		return func(_ context.Context, r *flow.Run) error {
			err := q.set(g, expr.SpinColourMatrix, expr.Const(0))
			q.Field.Fill(func(x []int, value []float64) {
				for i := range value {
					value[i] = math.Sin(float64(r.Seed()%997) + math.Pow(float64(i+7*x[0]+31*x[3]), 2))
				}
				host[x[0]] = append(host[x[0]], spinColour(expr.NewValue(expr.SpinColourMatrix, value...)))
			})
			return err
		}, err
	}})
	return host
}

func open(t *testing.T, dir, stem string) *hdf5.File {
	f, err := hdf5.Open(filepath.Join(dir, stem+".7.h5"))
	must(t, err)
	t.Cleanup(func() { must(t, f.Close()) })
	return f
}

// attributes returns some strings, separated by spaces.
func attributes(f *hdf5.File, path string, names ...string) string {
	var all []string
	for _, name := range names {
		all = append(all, lattice.Must(f.Strings(path, name))...)
	}
	return strings.Join(all, " ")
}

func same(t *testing.T, what string, got, want []complex128) {
	t.Helper()
	if len(got) != len(want) || !(cmplxs.Distance(got, want, 2) < 1e-12*cmplxs.Norm(want, 2)) {
		t.Errorf("%s is %.6g, not %.6g", what, got, want)
	}
}

func TestMesonRecords(t *testing.T) {
	needHDF5(t)
	const times = 7
	w, dir := load(t, `
		moving MSink::ScalarPoint; mom=1
		wall MSource::Wall; tW=2; mom=-1 0 0 0
		some MContraction::Meson; q1=a; q2=b; sink=moving; output=DIR/some; gammas=(Identity GammaY) (GammaT SigmaXY)(MinusGammaT Gamma5)( GammaT  MinusIdentity )(Gamma5 GammaX)
		all MContraction::Meson; q1=a; q2=b; sink=wall; gammas=all; output=DIR/deep/all
		silent MContraction::Meson; q1=wall; q2=a; sink=wall; gammas=(Gamma5 Gamma5)`, 3, 1, 1, times)
	a, b := addNoise(w, "a"), addNoise(w, "b")
	must(t, w.Run(t.Context(), oneThread))

	check := func(f *hdf5.File, record int, pair string, weight func(x, time int) complex128) {
		path := fmt.Sprint("/meson/meson_", record)
		if got := attributes(f, path, "gamma_snk", "gamma_src"); got != pair {
			t.Errorf("%s is for %s, not %s", path, got, pair)
		}
		snk, src, _ := strings.Cut(pair, " ")
		left, right, want := gamma("Gamma5").times(gamma(snk)), gamma(src).adj().times(gamma("Gamma5")), make([]complex128, times)
		for i := range 3 * times {
			x, time := i%3, i/3
			m := left.times(a[x][time]).times(right).times(b[x][time].adj())
			for k := range m {
				want[time] += weight(x, time) * m[k][k]
			}
		}
		same(t, pair, lattice.Must(hdf5.ReadArray[complex128](f, path+"/corr")), want)
	}
	some, all := open(t, dir, "some"), open(t, dir, "deep/all")
	for i, pair := range []string{"Gamma5 GammaX", "MinusGammaT Gamma5", "GammaT SigmaXY", "GammaT MinusIdentity", "Identity GammaY"} {
		check(some, i, pair, func(x, _ int) complex128 { return wave(1, x) })
	}
	for i, pair := range map[int]string{0: "Gamma5 Identity", 1: "Gamma5 Gamma5", 21: "GammaT GammaT", 154: "Identity SigmaXT", 237: "SigmaYZ SigmaYT", 255: "SigmaZT SigmaZT"} {
		check(all, i, pair, func(x, time int) complex128 { return map[int]complex128{2: wave(-1, x)}[time] })
	}
	if files := lattice.Must(filepath.Glob(dir + "/*.h5")); len(files) != 1 {
		t.Errorf("the folder has %v", files)
	}
}

// levi lists the permutations of three things, the even ones first.
var levi = [6][3]int{{0, 1, 2}, {1, 2, 0}, {2, 0, 1}, {1, 0, 2}, {0, 2, 1}, {2, 1, 0}}

// wick is the two-point function of ε (A q0)(q1ᵀ B q2), as a sum over every index. The
// gammas are A and B at the source and at the sink. line(k, j) runs from place k at the
// source to place j at the sink, whose flavours are given.
func wick(gammas []string, atSource, atSink string, line func(k, j int) dense) (m [16]complex128) {
	one := gamma("Identity")
	right, left := [3]dense{gamma(gammas[0]), gamma(gammas[1]), one}, [3]dense{gamma(gammas[2]), one, gamma(gammas[3])}
	for p, to := range levi {
		if atSource != string([]byte{atSink[to[0]], atSink[to[1]], atSink[to[2]]}) {
			continue
		}
		var d [3]dense
		for k, j := range to {
			d[k] = left[j].times(line(k, j)).times(right[k])
		}
		for e := range 36 {
			for s := range 256 {
				sinkSpin, sourceSpin := [3]int{s / 64, s / 4 % 4, s / 4 % 4}, [3]int{s / 16 % 4, s % 4, s % 4}
				term := complex(float64(1-(p/3+e/18+e%6/3)%2*2), 0)
				for k, j := range to {
					term *= d[k][3*sinkSpin[j]+levi[e/6][j]][3*sourceSpin[k]+levi[e%6][k]]
				}
				m[s/16] += term
			}
		}
	}
	return m
}

func TestBaryonRecords(t *testing.T) {
	needHDF5(t)
	const times = 7
	channels := []string{"Identity SigmaXZ Identity MinusGammaZGamma5", "Gamma5 MinusSigmaYT GammaY GammaT"}
	for _, c := range []struct {
		quarks, shuffle, left string
		together, trace       bool
		parity                float64
	}{
		{"udu", "213", "duu", true, true, -1},
		{"sss", "123", "sss", true, false, 1},
		{"uud", "312", "duu", false, true, 1},
		{"uds", "231", "dsu", false, false, 0},
	} {
		momenta := map[bool][3]float64{true: {1, 1, 1}, false: {1, 0, -1}}[c.together]
		w, dir := load(t, fmt.Sprintf(`
			p1 MSink::Point; mom=1 0 0
			p0 MSink::ScalarPoint
			p-1 MSink::SMatPoint; mom=-1
			b MContraction::Baryon; q1=q0; q2=q1; q3=q2; quarks=%s; shuffle=%s; sinkq1=p%v; sinkq2=p%v; sinkq3=p%v; sim_sink=%v; trace=%v; parity=%v; output=DIR/b; gammas=(j12 j32X) (j12_alt1 (GammaY GammaT))`,
			c.quarks, c.shuffle, momenta[0], momenta[1], momenta[2], c.together, c.trace, c.parity), 3, 1, 1, times)
		q := [3]*noise{addNoise(w, "q0"), addNoise(w, "q1"), addNoise(w, "q2")}
		must(t, w.Run(t.Context(), oneThread))

		stem, list, shape, parity := "b_Matrix", "baryonMat", []int{times, 1, 4, 4, 1}, 0.0
		if c.trace {
			stem, list, shape, parity = "b", "baryon", shape[:1], c.parity
		}
		f := open(t, dir, stem)
		for i, channel := range channels {
			var want []complex128
			for time := range times {
				quark := func(k, x int) dense { return q[c.shuffle[k]-'1'][x][time] }
				m := make([]complex128, 16)
				add := func(weight complex128, line func(k, j int) dense) {
					term := wick(strings.Fields(channel), c.left, c.quarks, line)
					cmplxs.AddScaled(m, weight, term[:])
				}
				if c.together {
					for x := range 3 {
						add(wave(1, x), func(k, _ int) dense { return quark(k, x) })
					}
				} else {
					add(1, func(k, j int) dense {
						at, p := [3]dense{quark(k, 0), quark(k, 1), quark(k, 2)}, momenta[j]
						return denseOf(func(r, c int) complex128 { return at[0][r][c] + wave(p, 1)*at[1][r][c] + wave(p, 2)*at[2][r][c] })
					})
				}
				if c.trace { // γt exchanges spins 0 and 2, and 1 and 3
					m = []complex128{(m[0] + m[5] + m[10] + m[15] + complex(parity, 0)*(m[2]+m[7]+m[8]+m[13])) / 2}
				}
				want = append(want, m...)
			}
			path := fmt.Sprintf("/%s/%[1]s_%d", list, i)
			same(t, fmt.Sprint(c, channel), lattice.Must(hdf5.ReadArray[complex128](f, path+"/corr")), want)
			info := attributes(f, path+"/info", "gammaA_left", "gammaB_left", "gammaA_right", "gammaB_right", "quarksR", "quarksL", "shuffle")
			gotShape, gotParity := lattice.Must(f.Dataset(path+"/corr")).Shape(), lattice.Must(f.Numbers(path+"/info", "parity"))
			if info != strings.Join([]string{channel, c.quarks, c.left, c.shuffle}, " ") || gotParity[0] != parity || !slices.Equal(gotShape, shape) {
				t.Errorf("%v: %s has %s, parity %v and the shape %v", c, path, info, gotParity, gotShape)
			}
		}
	}
}
