package dynamics

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/internal/hdf5"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
)

// Run is MDynamics::Run. It makes the final [Atoms] and, as NAME_averages, the
// [Averages], which it writes to Output.TRAJECTORY.h5 unless Output is empty.
type Run struct {
	Start    string   `xml:"start"`
	Ensemble Ensemble `xml:"ensemble"`
	// Temperature is the thermostat's. Velocities are drawn at it if the start has none,
	// and under NVE whenever it is not zero.
	Temperature float64 `xml:"temperature,omitempty"`
	// Pressure must be given for NPT, and only then.
	Pressure *float64 `xml:"pressure"`
	// The damping times are 100 and 1,000 steps by default, and the step 0.005.
	TDamp    float64 `xml:"tdamp,omitempty"`
	PDamp    float64 `xml:"pdamp,omitempty"`
	TimeStep float64 `xml:"dt,omitempty"`

	// Potential is a formula in r, or empty for Lennard-Jones. The default Cutoff is 2.5.
	Potential string    `xml:"potential"`
	Cutoff    float64   `xml:"cutoff,omitempty"`
	Shift     Shift     `xml:"shift"`
	Tail      bool      `xml:"tail,omitempty"`
	Precision Precision `xml:"precision"`

	// Equilibration steps come first. Of the Steps after them, one in Every is a sample;
	// by default one in 10.
	Equilibration int    `xml:"equilibration,omitempty"`
	Steps         int    `xml:"steps"`
	Every         int    `xml:"every,omitempty"`
	Output        string `xml:"output"`
}

func (m *Run) every() int      { return cmp.Or(m.Every, 10) }
func (m *Run) cutoff() float64 { return cmp.Or(m.Cutoff, 2.5) }

// check stands in for [md.Config.Check], which needs the atoms and is collective.
func (m *Run) check() error {
	for _, o := range []struct {
		name  string
		value float64
	}{
		{"temperature", m.Temperature}, {"tdamp", m.TDamp}, {"pdamp", m.PDamp}, {"dt", m.TimeStep},
		{"equilibration", float64(m.Equilibration)}, {"every", float64(m.Every)},
	} {
		if !(o.value >= 0) {
			return fmt.Errorf("option %s is %g: it must not be negative", o.name, o.value)
		}
	}
	switch {
	case m.Steps/m.every() < 2:
		return fmt.Errorf("option steps is %d, with a sample every %d: an error needs at least two samples", m.Steps, m.every())
	case m.Ensemble != NVE && m.Temperature == 0:
		return errors.New("option temperature is missing or zero, and the thermostat needs one")
	case m.Ensemble == NVE && m.TDamp != 0:
		return errors.New("option tdamp is for a thermostat, and the ensemble nve has none")
	case m.Ensemble == NPT && m.Pressure == nil:
		return errors.New("option pressure is missing, and the ensemble npt needs one")
	case m.Ensemble != NPT && (m.Pressure != nil || m.PDamp != 0):
		return errors.New("options pressure and pdamp are for the ensemble npt")
	case m.Tail && m.Shift != NoShift:
		return errors.New("options tail and shift exclude each other: the correction holds for an unshifted potential")
	}
	if m.Potential != "" {
		if _, err := expr.Parse(m.Potential, expr.Names{"r": expr.NewSymbol("r", expr.Real)}); err != nil {
			return fmt.Errorf("option potential: %w", err)
		}
	}
	if err := lattice.CheckCutoff(m.cutoff()); err != nil {
		return fmt.Errorf("option cutoff: %w", err)
	}
	return nil
}

func (m *Run) config(machine lattice.Options, seed uint64) md.Config {
	c := md.Config{TimeStep: cmp.Or(m.TimeStep, md.LJ.TimeStep()), Precision: lattice.Precision(m.Precision), Machine: machine,
		Potential: md.PairPotential{Formula: m.Potential, Pairs: []md.Pair{{Epsilon: 1, Sigma: 1}}, Cutoff: m.cutoff(), Shift: md.Shift(m.Shift), Tail: m.Tail}}
	if m.Ensemble != NVE {
		c.Thermostat = &md.Thermostat{Temperature: m.Temperature, Damping: m.TDamp, Seed: seed}
	}
	switch m.Ensemble {
	case Langevin:
		c.Thermostat.Kind = md.Langevin
	case NPT:
		c.Barostat = &md.Barostat{Pressure: *m.Pressure, Damping: m.PDamp}
	}
	return c
}

// A simulation's memory for each atom, and for each neighbour within the cutoff, as
// measured on a liquid.
const (
	atomBytes      = 350
	neighbourBytes = 1.6
)

// Plan implements [flow.Module].
func (m *Run) Plan(p *flow.Plan) (flow.Task, error) {
	machine := p.Machine()
	if len(machine.Decomposition) == 4 { // it is meant for the workflow's lattice
		machine.Decomposition = nil
	}
	start, err := flow.Need[*Atoms](p, m.Start)
	if err := cmp.Or(m.check(), err, machine.Check(3)); err != nil {
		return nil, err
	}
	end, averages := &Atoms{Count: start.Count, Density: start.Density}, new(Averages)
	flow.Make(p, "", end, end.share(stateBytes))
	flow.Make(p, "_averages", averages, 8*len(quantities)*min(1<<50, m.Steps/m.every()))
	p.Scratch(end.share(atomBytes + neighbourBytes*start.Density*4/3*math.Pi*math.Pow(m.cutoff(), 3)))
	var file *flow.File
	if m.Output != "" {
		file = p.Writes(func(trajectory int) string { return fmt.Sprint(m.Output, ".", trajectory, ".h5") }, "dynamics",
			flow.Text("start", m.Start), flow.Text("ensemble", md.Ensemble(m.Ensemble).String()),
			flow.Number("temperature", m.Temperature), flow.Number("atoms", float64(start.Count)))
		err = hdf5.Load()
	}
	return func(ctx context.Context, r *flow.Run) error {
		state := *start.State
		if m.Temperature > 0 && (m.Ensemble == NVE || !process.Any(state.Velocity != nil)) {
			state.Thermalize(m.Temperature, md.LJ, r.Seed())
		}
		sim, err := md.New(&state, m.config(machine, r.Seed()))
		if err != nil {
			return err
		}
		defer sim.Close()
		if err := m.measure(ctx, sim, averages); err != nil {
			return err
		}
		end.State = sim.State()
		r.Note("U/N = %v, P = %v", averages.Potential, averages.Pressure)
		if file == nil || process.Index() != 0 {
			return nil
		}
		return averages.write(r.Path(file), sim.Parameters())
	}, err
}

func (m *Run) measure(ctx context.Context, sim *md.Simulation, averages *Averages) error {
	*averages = Averages{}
	if err := sim.Run(ctx, int64(m.Equilibration)); err != nil {
		return err
	}
	for range m.Steps / m.every() {
		if err := sim.Run(ctx, int64(m.every())); err != nil {
			return err
		}
		averages.add(sim.Thermo())
	}
	return sim.Run(ctx, int64(m.Steps%m.every()))
}
