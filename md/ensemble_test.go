package md_test

import (
	"errors"
	"flag"
	"math"
	"path/filepath"
	"reflect"
	"runtime"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/analysis"
	"github.com/weft-hpc/weft/md/checkpoint"
)

var (
	sampled = flag.Int64("sampled", 30000, "steps over which an ensemble is sampled")
	stride  = flag.Float64("dt", 0.004, "the time step at which the equation of state is sampled")
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sample returns the averages of some functions, after a tenth as many steps to settle.
func sample(t *testing.T, sim *md.Simulation, steps int64, functions ...func(md.Thermo) float64) []analysis.Average {
	if runtime.GOARCH != "amd64" {
		t.Skip("an emulator takes too long for statistics")
	}
	run(t, sim, max(2000, steps/10))
	averages := make([]analysis.Average, len(functions))
	sim.Observe(10, func() error {
		for i, f := range functions {
			averages[i].Add(f(sim.Thermo()))
		}
		return nil
	})
	run(t, sim, steps)
	return averages
}

// agrees checks a mean to within 3.5 of the combined errors, which must be small
// enough to tell something.
func agrees(t *testing.T, what string, a analysis.Average, want, uncertainty, coarsest float64) {
	t.Helper()
	combined := math.Hypot(a.Uncertainty(), uncertainty)
	t.Logf("%s: %.5f ± %.5f against %.5f ± %.5f, %+.1f errors", what, a.Mean(), a.Uncertainty(), want, uncertainty, (a.Mean()-want)/combined)
	if !(math.Abs(a.Mean()-want) < 3.5*combined && combined < coarsest) {
		t.Errorf("%s is %v ± %v, want %v", what, a.Mean(), a.Uncertainty(), want)
	}
}

// The figures are from the NIST Standard Reference Simulation Website: Monte Carlo
// of 500 atoms. The errors are those that it gives for the first point.
func TestEquationOfStateIsNISTs(t *testing.T) {
	const energyError, pressureError = 0.0005, 0.002
	for _, point := range []struct{ density, temperature, energy, pressure float64 }{
		{0.776, 0.85, -5.5121, 0.0068}, {0.820, 0.90, -5.7456, 0.82386}, {0.860, 0.85, -6.0305, 1.2660},
	} {
		config := md.Config{Potential: md.LennardJones{Epsilon: 1, Sigma: 1, Cutoff: 3, Tail: true}, TimeStep: *stride}
		hot := start(t, fcc(t, 5, point.density, 5), config) // so that the crystal melts
		run(t, hot, 200)
		config.Thermostat = &md.Thermostat{Temperature: point.temperature}
		// The centre of mass stands still here, and in Monte Carlo adds kT/V.
		centre := point.temperature * point.density / 500
		nvt := sample(t, start(t, hot.State(), config), *sampled,
			func(now md.Thermo) float64 { return now.Potential }, func(now md.Thermo) float64 { return now.Pressure + centre })
		agrees(t, "U/N", nvt[0], point.energy, energyError, 0.005)
		agrees(t, "p", nvt[1], point.pressure, pressureError, 0.02)

		config.Barostat = &md.Barostat{Pressure: point.pressure - centre, Damping: 1}
		npt := sample(t, start(t, hot.State(), config), *sampled, func(now md.Thermo) float64 { return now.Density })
		const compliance = 0.1 // dρ/dp is below this at all three points
		agrees(t, "density", npt[0], point.density, compliance*pressureError, 0.002)
	}
}

// mixture returns atoms of three types and masses.
func mixture(t testing.TB, state *md.State, temperature float64) *md.State {
	if err := state.Blend([]float64{3, 2, 1}, 1); err != nil {
		t.Fatal(err)
	}
	state.Mass = []float64{1, 2.5, 0.7}
	state.Thermalize(temperature, md.LJ, 1)
	return state
}

var threeTypes = md.PairPotential{Mix: md.Arithmetic, Shift: md.ForceShift, Pairs: []md.Pair{
	{I: 1, J: 1, Epsilon: 1, Sigma: 1}, {I: 2, J: 2, Epsilon: 0.5, Sigma: 0.88}, {I: 3, J: 3, Epsilon: 0.8, Sigma: 1.05, Cutoff: 2}, {I: 2, J: 1, Epsilon: 1.5, Sigma: 0.8}}}

// The kinetic energy of f degrees of freedom has the mean f kT/2 and the variance f (kT)²/2.
func TestKineticEnergyIsCanonical(t *testing.T) {
	const kT, n = 1.3, 108
	for kind, freedom := range []float64{md.NoseHoover: 3*n - 3, md.Langevin: 3 * n} {
		sim := start(t, mixture(t, fcc(t, 3, 0.7, 0), kT), md.Config{Potential: threeTypes, TimeStep: 0.003,
			Thermostat: &md.Thermostat{Kind: md.ThermostatKind(kind), Temperature: kT, Damping: 0.2}})
		got := sample(t, sim, 8**sampled, func(now md.Thermo) float64 { return n * now.Kinetic / (freedom * kT / 2) },
			func(now md.Thermo) float64 { return math.Pow(n*now.Kinetic-freedom*kT/2, 2) / (freedom * kT * kT / 2) })
		agrees(t, "mean over canonical", got[0], 1, 0, 0.003)
		agrees(t, "variance over canonical", got[1], 1, 0, 0.04)
	}
}

// The volume of N free atoms has a gamma distribution of shape N and scale kT/P. So
// few would show a wrong count of the degrees of freedom.
func TestIdealGasHasTheIsobaricVolume(t *testing.T) {
	const n, kT, pressure = 8, 2.0, 0.01
	for _, state := range []*md.State{must(md.FCC([3]int{1, 1, 2}, pressure/kT)), must(md.Hexagonal([2]int{2, 2}, pressure/kT))} {
		state.Thermalize(kT, md.LJ, 1)
		sim := start(t, state, md.Config{Potential: md.LennardJones{Sigma: 1, Cutoff: 1}, TimeStep: 0.02,
			Thermostat: &md.Thermostat{Temperature: kT, Damping: 0.5}, Barostat: &md.Barostat{Pressure: pressure, Damping: 1}})
		got := sample(t, sim, 10**sampled, func(now md.Thermo) float64 { return now.Volume * pressure / kT },
			func(now md.Thermo) float64 { return math.Pow(now.Volume*pressure/kT-n, 2) })
		agrees(t, "mean", got[0], n, 0, 0.15)
		agrees(t, "variance", got[1], n, 0, 0.6)
	}
}

// ensembles returns a start and its settings for each way to move atoms.
func ensembles(t *testing.T) (states []*md.State, configs []md.Config) {
	add := func(state *md.State, config md.Config) {
		config.Potential, config.TimeStep = threeTypes, 0.004
		states, configs = append(states, mixture(t, state, 1.5)), append(configs, config)
	}
	tilted, walled, flat := fcc(t, 4, 0.8, 0), fcc(t, 4, 0.8, 0), must(md.Hexagonal([2]int{12, 7}, 0.7))
	tilted.Box.Tilt = [3]float64{tilted.Box.Hi[0] / 4, -tilted.Box.Hi[0] / 2, tilted.Box.Hi[0] / 4}
	flat.Box.Tilt[0] = flat.Box.Hi[0] / 3
	if err := walled.Pad(2, 1); err != nil {
		t.Fatal(err)
	}
	walled.Box.Open[2] = true
	chains := &md.Thermostat{Temperature: 1.2}
	add(tilted, md.Config{Thermostat: chains, Barostat: &md.Barostat{Pressure: 0.5, Damping: 0.5}})
	add(flat, md.Config{Thermostat: chains, Barostat: &md.Barostat{Pressure: 8, Damping: 0.3}})
	add(walled, md.Config{Thermostat: chains, Wall: md.Wall{Kind: md.LJ93, Epsilon: 2, Sigma: 1, Cutoff: 4}})
	bare := fcc(t, 4, 0.8, 0)
	bare.Box.Open[0] = true
	add(bare, md.Config{Thermostat: &md.Thermostat{Kind: md.Langevin, Temperature: 2, Ramp: &md.Ramp{Temperature: 1, Step: 70}, Seed: 5}})
	return states, configs
}

func TestExtendedEnergyErrorIsOfSecondOrder(t *testing.T) {
	states, configs := ensembles(t)
	for i, config := range configs[:3] {
		var worst [2]float64
		for k := range worst {
			config.TimeStep, config.Thermostat = 0.002/float64(1+k), &md.Thermostat{Temperature: 1.2, Damping: 0.2}
			sim := start(t, states[i], config)
			first := sim.Thermo()
			for range 10 {
				worst[k] = max(worst[k], math.Abs(run(t, sim, 15<<k).Conserved-first.Conserved))
			}
			if math.Abs(sim.Thermo().Total-first.Total) < 0.05 {
				t.Errorf("case %d: the baths have done nothing", i)
			}
		}
		if math.Abs(worst[0]/worst[1]-4) > 0.3 {
			t.Errorf("case %d: the errors are %v", i, worst)
		}
	}
}

func TestEveryEnsembleResumesWithTheSameBits(t *testing.T) {
	path := string(process.Gather([]byte(filepath.Join(t.TempDir(), "run.ckpt")))[0])
	file := must(checkpoint.Claim(path, false))
	defer func() { must(0, file.Close()) }()
	states, configs := ensembles(t)
	for i, config := range configs {
		for _, config.Precision = range []lattice.Precision{lattice.Double, lattice.Mixed} {
			config.Machine = lattice.Options{Reproducible: true, Decomposition: comms.Cartesian{1, 1, 1}}
			whole := start(t, states[i], config)
			must(0, whole.SetOrigin())
			run(t, whole, 100)

			sim := start(t, states[i], config)
			must(0, sim.SetOrigin())
			for k, ranks := range []comms.Cartesian{{2, 2, 1}, {1, 3, 1}, {4, 1, 1}} {
				run(t, sim, []int64{0, 37, 1}[k])
				must(sim.PairCounts(10, 4))
				must(0, sim.Save(file, nil))
				config.Machine.Decomposition = mpitest.Dealt(ranks)
				sim = must(must(md.Load(path)).Resume(config))
				t.Cleanup(sim.Close)
			}
			got := run(t, sim, 62)
			if process.Any(!reflect.DeepEqual(sim.State().Position, whole.State().Position) && process.Count() == 1) || got != whole.Thermo() ||
				!reflect.DeepEqual(sim.MeanSquaredDisplacement(), whole.MeanSquaredDisplacement()) {
				t.Errorf("case %d in %v: the resumed run ends with %+v, and the whole one with %+v", i, config.Precision, got, whole.Thermo())
			}
		}
		config.TimeStep = 0.001
		_, err := must(md.Load(path)).Resume(config)
		if c, ok := errors.AsType[*md.Contradiction](err); !ok || *c != (md.Contradiction{Name: "dt", Stored: "0.004", Given: "0.001"}) {
			t.Errorf("another time step gives %v", err)
		}
	}
}

// A free atom's displacement under friction γ has the mean square 6D(t - (1-exp(-γt))/γ).
func TestLangevinDiffusesAsInTheory(t *testing.T) {
	const kT, damping, time = 1.5, 0.5, 2.0
	state := mixture(t, fcc(t, 14, 0.1, 0), kT)
	sim := start(t, state, md.Config{Potential: md.LennardJones{Sigma: 1, Cutoff: 1}, TimeStep: time / 50,
		Thermostat: &md.Thermostat{Kind: md.Langevin, Temperature: kT, Damping: damping}})
	must(0, sim.SetOrigin())
	run(t, sim, 50)
	_, counts := sim.Census()
	for kind, got := range sim.MeanSquaredDisplacement() {
		want := 6 * kT * damping / state.Mass[kind] * (time + damping*math.Expm1(-time/damping))
		if !(math.Abs(got/want-1) < 3.5*math.Sqrt(2/(3*counts[kind]))) {
			t.Errorf("type %d: got %v, want %v", kind+1, got, want)
		}
	}
}

// An atom's random force follows its id, whichever others there are.
func TestRandomForcesAreKeyedByID(t *testing.T) {
	velocity := func(seed uint64, ids ...int64) [3]float64 {
		state := &md.State{Box: lattice.Box{Hi: [3]float64{9, 9, 9}}, Mass: []float64{1}, ID: ids, Position: [][3]float64{{1, 1, 1}, {5, 5, 5}}[:len(ids)]}
		sim := start(t, state, md.Config{Thermostat: &md.Thermostat{Kind: md.Langevin, Temperature: 1, Seed: seed}})
		run(t, sim, 3)
		return sim.State().Velocity[len(ids)-1]
	}
	const id = 1<<60 + 1
	if alone := velocity(1, id); alone != velocity(1, 7, id) || alone == velocity(2, id) || alone == velocity(1, id+1) {
		t.Error("the velocity must depend on the seed and the id alone")
	}
}
