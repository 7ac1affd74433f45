package md_test

import (
	"math"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/simd"
)

// However Lennard-Jones is typed, its force must compile to no more than the built-in one.
func TestTypedLennardJonesIsTheBuiltInOne(t *testing.T) {
	length := func(potential md.Potential) (instructions int, end md.Thermo) {
		sim := start(t, melt(t, 3), md.Config{Potential: potential})
		for _, k := range sim.Particles().Kernels() {
			for _, in := range k.Program.Code {
				if strings.HasPrefix(k.Program.Name, "pairForce") && in.Op != simd.OpParam && in.Op != simd.OpConst {
					instructions++
				}
			}
		}
		return instructions, run(t, sim, 10)
	}
	least, want := length(standard)
	for _, formula := range []string{"4*(r^-12 - r^-6)", "4*((1/r)^12 - (1/r)^6)", "4/r^12 - 4/r^6", "4*r^-6*(r^-6 - 1)",
		"4*epsilon*((sigma/r)^12 - (sigma/r)^6)", "4*(1/(r*r)^6 - 1/(r*r)^3)", "4*(r**-12.0 - r**-6.0)", "4*(1 - r^6)/r^12"} {
		n, got := length(md.PairPotential{Formula: formula, Pairs: []md.Pair{{Epsilon: 1, Sigma: 1}}})
		if n > least || math.Abs(got.Total-want.Total) > 1e-12 || math.Abs(got.Pressure-want.Pressure) > 1e-12 {
			t.Errorf("%s has %d instructions against %d, and ends with %+v", formula, n, least, got)
		}
	}
}

// Types that no atom has need no coefficients, and leave gaps in the numbers.
func TestFormTakesTablesAndSparseTypes(t *testing.T) {
	state := &md.State{Box: lattice.Box{Hi: [3]float64{9, 9, 9}}, Mass: make([]float64, 1000),
		ID: []int64{1, 2, 3}, Type: []int32{900, 2, 7}, Position: [][3]float64{{1, 1, 1}, {2, 1, 1}, {1, 3, 1}}}
	for i := range state.Mass {
		state.Mass[i] = 1
	}
	sim := start(t, state, md.Config{Potential: md.PairPotential{Cutoff: 3, Form: func(r expr.Expr, c md.Coefficients) expr.Expr {
		return expr.Mul(c.Table(func(i, j int) float64 { return float64(j - i) }), expr.Exp(expr.Neg(r)))
	}}})
	if got, want := 3*sim.Thermo().Potential, 898*math.Exp(-1)+893*math.Exp(-2)+5*math.Exp(-math.Sqrt(5)); math.Abs(got-want) > 1e-12 {
		t.Errorf("the energy is %v, want %v", got, want)
	}
	if got := lattice.Sum(expr.Mul(sim.Atoms().Type, expr.Component(sim.Atoms().Position, 1))).Real(); got != 900+2+21 {
		t.Errorf("the types times y sum to %v", got)
	}
}

func TestTailOfAFormula(t *testing.T) {
	const a, cutoff, density = 1.5, 3, 0.7
	decay := math.Exp(-a * cutoff)
	for d, state := range map[float64]*md.State{3: fcc(t, 3, density, 0), 2: must(md.Hexagonal([2]int{4, 3}, density))} {
		potential := md.PairPotential{Formula: "exp(-1.5*r)/r", Cutoff: cutoff}
		plain := start(t, state, md.Config{Potential: potential}).Thermo()
		potential.Tail = true
		with := start(t, state, md.Config{Potential: potential}).Thermo()
		energy, virial := math.Pi*density*decay/a, math.Pi*density*decay*(cutoff+2/a)
		if d == 3 {
			energy, virial = 2*math.Pi*density*decay*(cutoff/a+1/(a*a)), 2*math.Pi*density*decay*(cutoff*cutoff+3*cutoff/a+3/(a*a))
		}
		if got := [2]float64{with.Potential - plain.Potential, (with.Pressure - plain.Pressure) * d / density}; math.Abs(got[0]-energy) > 1e-12 || math.Abs(got[1]-virial) > 1e-12 {
			t.Errorf("in %v dimensions the tail adds %v, want %v and %v", d, got, energy, virial)
		}
	}
}

// In a trap that moves at constant speed, an atom swings about a point that follows it.
func TestExternalForceSeesTimeAndMass(t *testing.T) {
	state := &md.State{Box: lattice.Box{Hi: [3]float64{2, 2, 2}}, Mass: []float64{4}, ID: []int64{1}, Position: [][3]float64{{1, 1, 1}}}
	trap := md.External(func(a md.Atoms) expr.Expr {
		return expr.MustParse("m*9/2*(x - 1 - 2*t)^2", expr.Names{"m": a.Mass, "x": expr.Component(a.Unwrapped, 0), "t": a.Time})
	})
	sim := start(t, state, md.Config{Potential: md.LennardJones{Sigma: 1, Cutoff: 1}, Forces: []md.Force{trap}, TimeStep: 0.001})
	end, lag := run(t, sim, 1500), -2*math.Sin(4.5)/3
	if x := sim.State().Position[0][0] + 2*float64(sim.State().Image[0][0]); math.Abs(x-4-lag) > 1e-5 || math.Abs(end.Potential-18*lag*lag) > 1e-4 {
		t.Errorf("the atom ends at %v with %+v, want %v", x, end, 4+lag)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	walled := melt(t, 2)
	walled.Box.Open[1] = true
	chains := &md.Thermostat{Temperature: 1}
	for want, c := range map[string]struct {
		state  *md.State
		config md.Config
	}{
		"no potential":         {melt(t, 2), md.Config{}},
		"type 2 have no":       {mixture(t, melt(t, 2), 1), md.Config{Potential: md.PairPotential{Pairs: []md.Pair{{I: 1, Epsilon: 1, Sigma: 1}}}}},
		"character 3":          {melt(t, 2), md.Config{Potential: md.PairPotential{Formula: "2*x", Cutoff: 2}}},
		"not a real":           {melt(t, 2), md.Config{Potential: md.PairPotential{Formula: "I*r", Cutoff: 2}}},
		"is NaN at r":          {melt(t, 2), md.Config{Potential: md.PairPotential{Formula: "log(1-r)", Cutoff: 2}}},
		"die away":             {melt(t, 2), md.Config{Potential: md.PairPotential{Formula: "r^-3", Cutoff: 2, Tail: true}}},
		"cannot go with walls": {walled, md.Config{Potential: md.LennardJones{Epsilon: 1, Sigma: 1, Tail: true}}},
		"all must be periodic": {walled, md.Config{Potential: standard, Thermostat: chains, Barostat: &md.Barostat{}}},
		"needs a Nosé-Hoover":  {melt(t, 2), md.Config{Potential: standard, Barostat: &md.Barostat{}}},
		"temperature is 0":     {melt(t, 2), md.Config{Potential: standard, Thermostat: &md.Thermostat{Temperature: 1, Ramp: &md.Ramp{Step: 5}}}},
		"a vector of three":    {melt(t, 2), md.Config{Potential: standard, Forces: []md.Force{func(a md.Atoms) (_, _ expr.Expr) { return a.Mass, nil }}}},
	} {
		c.config.TimeStep = 0.005
		if _, err := md.New(c.state, c.config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
