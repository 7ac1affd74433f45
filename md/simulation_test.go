package md_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/simd"
)

// readNIST reads a sample configuration of the NIST Standard Reference
// Simulation Website: the box, the count, and "id x y z" for each atom.
func readNIST(t *testing.T, number int) *md.State {
	text, err := os.ReadFile(fmt.Sprintf("../../shared/reference/nist/lj_sample_config_periodic%d.txt", number))
	if err != nil {
		t.Skip("the reference files are not here")
	}
	r, state, n := strings.NewReader(string(text)), &md.State{Mass: []float64{1}}, 0
	_, err = fmt.Fscan(r, &state.Box.Hi[0], &state.Box.Hi[1], &state.Box.Hi[2], &n)
	state.ID, state.Position = make([]int64, n), make([][3]float64, n)
	for i := 0; i < n && err == nil; i++ {
		_, err = fmt.Fscan(r, &state.ID[i], &state.Position[i][0], &state.Position[i][1], &state.Position[i][2])
	}
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestNISTConfigurations(t *testing.T) {
	worst := 0.0
	for _, c := range []struct {
		number                       int
		cutoff, energy, virial, tail float64
	}{
		{1, 3, -4351.54019454, -568.665465318, -198.488883744},
		{1, 4, -4467.49572495, -1263.88337187, -83.7689864033},
		{2, 3, -690.004045173, -568.457340738, -24.2296000664},
		{2, 4, -704.603319727, -655.987560707, -10.2257063481},
		{3, 3, -1146.66742083, -1164.94965071, -49.622220936},
		{3, 4, -1175.38056723, -1337.1026173, -20.9422466008},
		{4, 3, -16.7903213046, -46.2491967463, -0.545166001495},
		{4, 4, -17.0604532203, -47.8688281911, -0.230078392831},
	} {
		state := readNIST(t, c.number)
		n := float64(len(state.ID))
		for _, target := range simd.Supported() {
			config := md.Config{Potential: md.LennardJones{Epsilon: 1, Sigma: 1, Cutoff: c.cutoff}, Machine: lattice.Options{Target: target}}
			plain := start(t, state, config).Thermo()
			config.Potential = md.LennardJones{Epsilon: 1, Sigma: 1, Cutoff: c.cutoff, Tail: true}
			tail := start(t, state, config).Thermo().Potential - plain.Potential
			for _, pair := range [][2]float64{{n * plain.Potential, c.energy}, {3 * state.Box.Volume() * plain.Pressure, c.virial}, {n * tail, c.tail}} {
				off := math.Abs(pair[0]/pair[1] - 1)
				if worst = max(worst, off); !(off <= 1e-10) {
					t.Errorf("configuration %d, cutoff %g, %v: got %v, want %v", c.number, c.cutoff, target, pair[0], pair[1])
				}
			}
		}
	}
	t.Logf("the largest relative difference is %.1e", worst)
}

// A crystal's energy does not depend on how many cells the box has, even if the
// cutoff reaches round it several times.
func TestCrystalEnergyInAnyBox(t *testing.T) {
	for _, cells := range [][3]int{{1, 1, 1}, {1, 2, 9}, {7, 1, 3}} {
		state, err := md.FCC(cells, 0.8442)
		if err != nil {
			t.Fatal(err)
		}
		sim := start(t, state, md.Config{Machine: lattice.Options{Decomposition: comms.Cartesian{3, 2, 1}}})
		if got := run(t, sim, 3).Potential; math.Abs(got+6.7733680532) > 1e-10 {
			t.Errorf("%v cells: the energy is %v", cells, got)
		}
	}
}

// The tail's pressure is minus the derivative of its energy by the volume, plus
// the impulse that the jump in energy at the cutoff would give.
func TestTailPressure(t *testing.T) {
	state, lj := melt(t, 3), md.LennardJones{Epsilon: 0.7, Sigma: 1.1, Cutoff: 3}
	plain := start(t, state, md.Config{Potential: lj}).Thermo()
	lj.Tail = true
	with := start(t, state, md.Config{Potential: lj}).Thermo()
	const density = 0.8442
	jump := 4 * lj.Epsilon * (math.Pow(1.1/3, 12) - math.Pow(1.1/3, 6))
	want := density*(with.Potential-plain.Potential) + 2*math.Pi/3*density*density*27*jump
	if got := with.Pressure - plain.Pressure; math.Abs(got-want) > 1e-12 {
		t.Errorf("the tail adds %v to the pressure, want %v", got, want)
	}
}

// With a continuous force, the error in energy is of second order in the step.
func TestEnergyErrorIsOfSecondOrder(t *testing.T) {
	lj := standard
	lj.Shift = md.ForceShift
	var drift [2]float64
	for i, steps := range []int64{100, 200} {
		sim := start(t, melt(t, 4), md.Config{Potential: lj, TimeStep: 0.3 / float64(steps)})
		first := sim.Thermo().Total
		drift[i] = run(t, sim, steps).Total - first
	}
	if ratio := drift[0] / drift[1]; math.Abs(drift[0]) > 1e-3 || math.Abs(ratio-4) > 0.2 {
		t.Errorf("the errors are %v", drift)
	}
}

// Argon in physical units must be the reduced run, scaled. The constants here
// are CODATA's, which differ from LAMMPS' in the sixth digit.
func TestUnitsScaleOneRun(t *testing.T) {
	const sigma, kelvin, mass, boltzmann, avogadro = 3.405, 119.8, 39.948, 1.380649e-23, 6.02214076e23
	joule := kelvin * boltzmann
	tau := sigma * 1e-10 * math.Sqrt(mass*1e-3/avogadro/joule)
	want := run(t, start(t, melt(t, 3), md.Config{}), 20)
	for units, u := range map[md.Units]struct{ energy, time, pressure float64 }{
		md.Real:  {4184 / avogadro, 1e-15, 101325},
		md.Metal: {1.602176634e-19, 1e-12, 1e5},
	} {
		state := fcc(t, 3, 0.8442/math.Pow(sigma, 3), 0)
		state.Mass[0] = mass
		state.Thermalize(1.44*kelvin, units, 1)
		lj := md.LennardJones{Epsilon: joule / u.energy, Sigma: sigma, Cutoff: 2.5 * sigma}
		got := run(t, start(t, state, md.Config{Units: units, Potential: lj, TimeStep: 0.005 * tau / u.time}), 20)
		for _, ratio := range []float64{got.Temperature / kelvin / want.Temperature, got.Potential / lj.Epsilon / want.Potential,
			got.Pressure * u.pressure * math.Pow(sigma*1e-10, 3) / joule / want.Pressure} {
			if math.Abs(ratio-1) > 5e-5 {
				t.Errorf("%v: a value is %v of the reduced run's", units, ratio)
			}
		}
	}
}

// Free atoms cross many ranks and boxes, and end where a straight line takes them.
func TestImagesFollowFreeFlight(t *testing.T) {
	state := fcc(t, 3, 0.5, 20)
	sim := start(t, state, md.Config{Potential: md.LennardJones{Sigma: 1, Cutoff: 1}, TimeStep: 0.25,
		Machine: lattice.Options{Decomposition: comms.Cartesian{5, 1, 2}}})
	run(t, sim, 40)
	end := sim.State()
	for i, x := range end.Position {
		for c, edge := range end.Box.Edges() {
			if want := state.Position[i][c] + 10*state.Velocity[i][c]; math.Abs(x[c]+float64(end.Image[i][c])*edge-want) > 1e-11 {
				t.Fatalf("atom %d ends at %v in image %v, want %v on axis %d", i, x, end.Image[i], want, c)
			}
		}
	}
}

func TestBitsDependOnNeitherThreadsNorPauses(t *testing.T) {
	config := md.Config{Machine: lattice.Options{Threads: 1, Decomposition: comms.Cartesian{2, 2, 1}}}
	whole := start(t, melt(t, 4), config)
	run(t, whole, 60)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	config.Machine.Threads = 4
	config.Progress = func(step int64) {
		if step == 17 {
			cancel()
		}
	}
	paused := start(t, melt(t, 4), config)
	if err := paused.Run(ctx, 60); !errors.Is(err, context.Canceled) || paused.Thermo().Step != 17 {
		t.Fatalf("stopped at step %d with %v", paused.Thermo().Step, err)
	}
	run(t, paused, 1)
	if run(t, paused, 42) != whole.Thermo() || !reflect.DeepEqual(paused.State(), whole.State()) {
		t.Error("the two runs differ")
	}
}

func TestBlowUpNamesStepAndAtom(t *testing.T) {
	for _, precision := range []lattice.Precision{lattice.Double, lattice.Mixed} {
		state := melt(t, 4)
		state.Velocity[99] = [3]float64{0, 1000, 0}
		sim := start(t, state, md.Config{Precision: precision, Machine: lattice.Options{Decomposition: comms.Cartesian{2, 2, 2}}})
		err := sim.Run(t.Context(), 10)
		if e, ok := errors.AsType[*md.BlowUpError](err); !ok || e.Step != 1 || e.ID != 100 || !errors.Is(sim.Run(t.Context(), 1), err) {
			t.Errorf("%v: %v", precision, err)
		}
	}
}

// The heap is spread over periodic images, and its list would take gigabytes.
func TestHeapOfAtomsIsRefused(t *testing.T) {
	state := melt(t, 30)
	for i := 1000; i < len(state.Position); i++ {
		state.Position[i] = [3]float64{1.1 + float64(i)*state.Box.Hi[0], 1.1 + 1e-9*float64(i), 1.1}
	}
	_, err := md.New(state, md.Config{Potential: standard, TimeStep: 0.005})
	if e, ok := errors.AsType[*md.BlowUpError](err); !ok || e.Step != 0 || e.ID <= 1000 || !e.Overlap {
		t.Errorf("got %v", err)
	}
}

func TestWideBoxTakesDouble(t *testing.T) {
	state := melt(t, 3)
	state.Box.Hi[1] = 1e5
	if got := start(t, state, md.Config{Precision: lattice.Mixed}).Pairs().Precision(); got != lattice.Double {
		t.Errorf("the precision is %v", got)
	}
}

func TestMeltRunsOnCommittedKernels(t *testing.T) {
	for _, target := range simd.Supported() {
		for _, precision := range []lattice.Precision{lattice.Double, lattice.Mixed} {
			// Neither geometry nor coefficients may change a program.
			sim := start(t, fcc(t, 3, 0.5, 1), md.Config{Precision: precision, Machine: lattice.Options{Target: target},
				Potential: md.LennardJones{Epsilon: 0.25, Sigma: 1.2, Cutoff: 3}, TimeStep: 0.002})
			for _, k := range sim.Particles().Kernels() {
				if k.Origin != asm.Committed && target != simd.Go {
					t.Errorf("%s for %v is %v: run go generate ./asm/...", k.Program.Name, target, k.Origin)
				}
			}
		}
	}
}

func TestSteadyStepsAllocateNothing(t *testing.T) {
	chains := &md.Thermostat{Temperature: 1.44}
	// The barostat has about the liquid's own pressure. One that changes the box's
	// length by some percent has the halo planned anew, which allocates.
	for _, config := range []md.Config{{}, {Thermostat: chains}, {Thermostat: &md.Thermostat{Kind: md.Langevin, Temperature: 1.44}},
		{Thermostat: chains, Barostat: &md.Barostat{Pressure: 4.8}}} {
		for _, ranks := range []comms.Cartesian{{1, 1, 1}, {2, 1, 1}} {
			config.Machine.Decomposition = ranks
			sim := start(t, melt(t, 5), config)
			run(t, sim, 300)
			// Each run builds a few lists. The average is rounded down, which allows
			// for a buffer that outgrows itself now and then.
			if n := testing.AllocsPerRun(20, func() { _ = sim.Run(t.Context(), 25) }); n != 0 || sim.Thermo().Step != 300+21*25 {
				t.Errorf("%v on %v ranks: %v allocations in 25 steps, up to step %d", config.Ensemble(), ranks, n, sim.Thermo().Step)
			}
		}
	}
}
