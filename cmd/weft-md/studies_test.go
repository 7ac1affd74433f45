package main

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/weft-hpc/weft/bench/peer"
	"github.com/weft-hpc/weft/md/datafile"
	"github.com/weft-hpc/weft/simd"
)

const (
	threePairs  = "--pair=1 1 1 1,--pair=2 2 0.5 0.88 2,--pair=3 3 0.8 1.05,--pair=2 1 1.5 0.8 2.2,--mix=arithmetic"
	threeCoeffs = "pair_style lj/cut 2.5\npair_modify mix arithmetic\npair_coeff 1 1 1 1\npair_coeff 2 2 0.5 0.88 2\npair_coeff 3 3 0.8 1.05 2.625\npair_coeff 1 2 1.5 0.8 2.2\n"
	onePair     = "pair_style lj/cut 2.5\npair_coeff * * 1 1\n"
	nve         = "fix motion all nve\n"
)

// studies are the same runs for Weft and for LAMMPS, from files that Weft made. want
// is what LAMMPS (22 Jul 2025) gives after 100 steps: temperature, potential and
// kinetic energy, pressure, and the pressure tensor.
var studies = []struct {
	name, file, flags, commands string
	want                        []float64
}{
	{"triclinic mixture", "tilted", threePairs, threeCoeffs + nve,
		[]float64{0.544501613482404, -5.3432964573846204, 0.8135619810821075, -1.2100923353894348, -1.1759638387619273, -1.1191393391815854, -1.3351738282247927, -0.018235332233636384, -0.17929912909693996, 0.0821055130317945}},
	{"mixture with tail", "tilted", threePairs + ",--tail", threeCoeffs + "pair_modify tail yes\n" + nve,
		[]float64{0.544501613482404, -5.6829891112069, 0.8135619810821075, -1.7828703995091923, -1.7487419028816846, -1.691917403301343, -1.9079518923445502, -0.018235332233636384, -0.17929912909693996, 0.0821055130317945}},
	{"Morse formula", "liquid", "--potential=1.2*(exp(-2*4*(r-1.1)) - 2*exp(-4*(r-1.1))),--cutoff=2.8,--shift=energy",
		"pair_style morse 2.8\npair_coeff * * 1.2 4 1.1\npair_modify shift yes\n" + nve,
		[]float64{0.5616973034129308, -6.918361170189484, 0.8415429242204445, -2.898972317103622, -2.82265434009665, -2.8899047349796865, -2.9843578762345304, -0.0884538338823903, -0.024752785087930104, -0.027689930615966495}},
	{"force shift", "tilted", "--pair=1 * 1 0.9,--pair=2 2 0.5 0.8,--pair=3 3 0.7 1,--cutoff=2.4,--shift=force",
		"pair_style lj/smooth/linear 2.4\npair_coeff 1 * 1 0.9\npair_coeff 2 2 0.5 0.8\npair_coeff 3 3 0.7 1\n" + nve,
		[]float64{1.1695040977412512, -3.013714163734728, 1.7474035835391741, 1.2207955506507349, 1.111093380181755, 0.9271776044135044, 1.6241156673569446, 0.0520132516868931, 0.2083036625886559, -0.19082908938071952}},
	{"Nosé-Hoover chain", "tilted", threePairs + ",--ensemble=nvt,--temperature=2,--tdamp=0.2", threeCoeffs + "fix motion all nvt temp 2 2 0.2\n",
		[]float64{1.0239319501839945, -4.933489624932231, 1.5298983240053825, 0.4787643022496567, 0.38198958986512926, 0.6491862981661746, 0.40511701871766687, -0.06796471150417484, -0.28251070354972807, 0.29032484714576323}},
	{"two dimensions", "sheet", "--dimension=2", onePair + nve + "fix flat all enforce2d\n",
		[]float64{1.0628049641597495, -1.8103273233133028, 1.059114669145306, 2.2447737258265863, 2.3224066135651436, 2.1671408380880295, 0, -0.15080013928129082, 0, 0}},
	{"reflecting walls", "film", "--wall=z", onePair + nve + "fix wall all wall/reflect zlo EDGE zhi EDGE\n",
		[]float64{0.7386553246356148, -5.104323446685282, 1.1036549284106354, 0.9133962488734099, 1.1091096540264826, 0.8537000282189072, 0.7773790643748406, 0.008090022902438819, -0.049915631794914775, 0.10721714679382661}},
	// Unshifted, this run would end with a pair so near the cutoff that float32 cannot tell its side.
	{"9-3 walls", "pore", "--shift=force,--wall=xz lj93 2 1 3", "pair_style lj/smooth/linear 2.5\npair_coeff * * 1 1\n" + nve +
		"fix wall all wall/lj93 xlo EDGE 2 1 3 xhi EDGE 2 1 3 zlo EDGE 2 1 3 zhi EDGE 2 1 3\nfix_modify wall energy yes\n",
		[]float64{0.7770949962259202, -4.338414235494498, 1.161089203345369, 0.06567152027095523, 0.0027545376999024897, 0.20174018998058393, -0.007480166867620697, 0.0058306568984061, -0.02503853331203425, 0.11171701395083436}},
	{"12-6 walls", "pore", "--wall=xz lj126 1 0.7 2", onePair + nve +
		"fix wall all wall/lj126 xlo EDGE 1 0.7 2 xhi EDGE 1 0.7 2 zlo EDGE 1 0.7 2 zhi EDGE 1 0.7 2\nfix_modify wall energy yes\n",
		[]float64{0.7392136066665733, -4.455981895773466, 1.104489080273298, 0.13496693643775162, -0.001152765040353306, 0.2035391585740652, 0.2025144157795428, 0.07275008599167243, 0.027682099034948875, 0.16992367029664113}},
	{"metal units", "argon", "--pair=* * 0.0103 3.405 8,--dt=0.005,--ensemble=nvt,--temperature=120",
		"pair_style lj/cut 8\npair_coeff * * 0.0103 3.405\ntimestep 0.005\nfix motion all nvt temp 120 120 0.5\n",
		[]float64{93.78456366840227, -0.05573805986568473, 0.012075252367685741, 438.24204895296856, 439.5092468992718, 392.8265670277295, 482.39033293190397, -42.734033986649784, -91.0392487492956, -259.12149383562905}},
}

// distance returns the largest difference, taken as relative for numbers over 10.
func distance(got, want []float64) float64 {
	return floats.Distance(got, want, math.Inf(1)) / max(1, floats.Norm(want, math.Inf(1))/10)
}

func TestStudiesMatchLAMMPS(t *testing.T) {
	for _, s := range studies {
		worst := map[string]float64{}
		for _, target := range simd.Supported() {
			for i, ranks := range []string{"1x1x1", "2x3x1", "3x2x2"} {
				if target == simd.Go && (i > 0 || runtime.GOARCH != "amd64") {
					continue // the interpreter is slow
				}
				if s.file == "sheet" {
					ranks = ranks[:3]
				}
				for precision, tolerance := range map[string]float64{"double": 1e-9, "mixed": 1e-4} {
					_, end := runJSON(t, append(strings.Split(s.flags, ","), "--input", "testdata/"+s.file+".data.gz", "--steps=100", "--equilibrate=100", "--out=none",
						"--simd", target.String(), "--precision", precision, "--decomposition", ranks)...)
					var got []float64
					for name := range strings.FieldsSeq("temperature potential kinetic pressure pressure_xx pressure_yy pressure_zz pressure_xy pressure_xz pressure_yz") {
						got = append(got, end.Averages[name].Mean)
					}
					d := distance(got, s.want)
					if worst[precision] = max(worst[precision], d); !(d <= tolerance) {
						t.Errorf("%s, %v, %s, %s ranks: off by %.1e in %v", s.name, target, precision, ranks, d, got)
					}
				}
			}
		}
		t.Logf("%s: the largest differences are %.1e", s.name, []float64{worst["double"], worst["mixed"]})
	}
}

func TestStudiesAreThoseOfLAMMPS(t *testing.T) {
	for _, s := range studies {
		system, err := datafile.Read("testdata/" + s.file + ".data.gz")
		if err != nil {
			t.Fatal(err)
		}
		if _, walls, ok := strings.Cut(s.flags, "--wall="); ok {
			system.Open, _ = parseAxes(strings.Fields(walls)[0])
		}
		system.Flat = s.file == "sheet"
		r, err := peer.Deck{System: system, Commands: s.commands, Steps: 100}.Run(t.Context(), peer.Exact)
		if errors.Is(err, peer.ErrNotInstalled) {
			t.Skip(err)
		}
		got := slices.Concat([]float64{r.Temperature, r.Potential, r.Kinetic, r.Pressure}, r.PressureTensor[:])
		if err != nil || len(s.want) == 0 || !(distance(got, s.want) <= 1e-10) {
			t.Errorf("%s: LAMMPS gives %#v, %v", s.name, got, err)
		}
	}
}
