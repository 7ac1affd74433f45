package main

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
)

// report prints a run as a table or as JSON Lines.
type report struct {
	w     io.Writer
	json  bool
	sim   *md.Simulation
	first md.Thermo
	out   *trajectory
}

type layout struct {
	Ranks         int        `json:"ranks"`
	Decomposition []int      `json:"decomposition"`
	Threads       int        `json:"threads"`
	Lanes         int        `json:"lanes"`
	LocalVolume   [3]float64 `json:"local_volume"`
}

type summary struct {
	Atoms         int     `json:"atoms"`
	Steps         int64   `json:"steps"`
	Seconds       float64 `json:"seconds"`
	Rate          float64 `json:"atom_steps_per_second"`
	SIMD          string  `json:"simd"`
	Precision     string  `json:"precision"`
	Threads       int     `json:"threads"`
	Decomposition []int   `json:"decomposition"`
	Processes     int     `json:"processes"`
	Drift         float64 `json:"energy_drift"`
	Trajectory    string  `json:"trajectory,omitempty"`
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func (r *report) layout() layout {
	p := r.sim.Particles()
	o := p.Options()
	l := layout{o.Decomposition.Size(), o.Decomposition, o.Threads, r.sim.Pairs().Lanes(), p.Box().Edges()}
	for axis, n := range o.Decomposition {
		l.LocalVolume[axis] /= float64(n)
	}
	return l
}

// header leaves a failed write for the first row to report.
func (r *report) header(f *flags, s *setup) {
	p, precision, l := r.sim.Particles(), r.sim.Pairs().Precision(), r.layout()
	if r.json {
		if f.machine.ShowLayout {
			_ = json.NewEncoder(r.w).Encode(map[string]layout{"layout": l})
		}
		return
	}
	line := func(name, format string, args ...any) {
		fmt.Fprintf(r.w, "%-11s%s\n", name, fmt.Sprintf(format, args...))
	}
	edges, lj := p.Box().Edges(), s.config.Potential
	line("weft-md", "%s", cli.Version)
	line("atoms", "%d of mass %g, from %s", p.Len(), s.state.Mass, s.source)
	line("box", "%.8g x %.8g x %.8g, periodic, density %.6g", edges[0], edges[1], edges[2], float64(p.Len())/p.Box().Volume())
	line("potential", "Lennard-Jones, epsilon %g, sigma %g, cutoff %.12g, shift %v, tail %s", lj.Epsilon, lj.Sigma, lj.Cutoff, lj.Shift, map[bool]string{true: "on", false: "off"}[lj.Tail])
	line("run", "nve, %s of %g, %v units", plural(int(f.steps), "step"), s.config.TimeStep, s.config.Units)
	workers := plural(l.Threads, "thread")
	if process.Count() > 1 {
		workers = fmt.Sprintf("%d MPI processes of %s", process.Count(), workers)
	}
	line("machine", "%v, %v precision%s, %s, decomposition %v", p.Options().Target, precision,
		map[bool]string{true: ", reproducible"}[f.machine.Reproducible], workers, p.Options().Decomposition)
	if f.machine.ShowLayout {
		line("layout", "%s, %d lanes, local volume %.6g x %.6g x %.6g, %d atoms a rank on average",
			plural(l.Ranks, "rank"), l.Lanes, l.LocalVolume[0], l.LocalVolume[1], l.LocalVolume[2], p.Len()/l.Ranks)
	}
	if r.out != nil {
		line("output", "%s, a frame every %s", r.out.path, plural(int(f.every), "step"))
	}
	if precision != f.precision {
		cause := "the box is too wide for float32 coordinates"
		if f.machine.Reproducible && lj.Cutoff > md.MixedReach*lj.Sigma {
			cause = "exact sums in float32 would lose the forces at this cutoff"
		}
		s.notes = append(s.notes, cause+", so the run is in double precision")
	}
	for _, note := range s.notes {
		line("note", "%s", note)
	}
	fmt.Fprintf(r.w, "\n%10s %12s %16s %16s %16s %16s %16s\n", "step", "time", "temperature", "potential", "kinetic", "total", "pressure")
}

func (r *report) row(t md.Thermo) error {
	if r.json {
		return json.NewEncoder(r.w).Encode(t)
	}
	_, err := fmt.Fprintf(r.w, "%10d %12.8g %#16.10g %#16.10g %#16.10g %#16.10g %#16.10g\n", t.Step, t.Time, t.Temperature, t.Potential, t.Kinetic, t.Total, t.Pressure)
	return err
}

func (r *report) summary(elapsed time.Duration) error {
	p, last := r.sim.Particles(), r.sim.Thermo()
	s := summary{Atoms: p.Len(), Steps: last.Step, Seconds: max(elapsed, 1).Seconds(), SIMD: p.Options().Target.String(),
		Precision: r.sim.Pairs().Precision().String(), Threads: p.Options().Threads, Decomposition: p.Options().Decomposition,
		Processes: process.Count(), Drift: last.Total - r.first.Total}
	s.Rate = float64(s.Atoms) * float64(s.Steps) / s.Seconds
	if r.out != nil {
		s.Trajectory = r.out.path
	}
	if r.json {
		return json.NewEncoder(r.w).Encode(map[string]summary{"summary": s})
	}
	_, err := fmt.Fprintf(r.w, "\n%s in %.3g s: %.3g million atom-steps/s, energy drift %+.3g per atom\n", plural(int(s.Steps), "step"), s.Seconds, s.Rate/1e6, s.Drift)
	return err
}

func (r *report) profile() error {
	profile := r.sim.Particles().Profile()
	if r.json {
		return json.NewEncoder(r.w).Encode(map[string]lattice.Profile{"profile": profile})
	}
	_, err := fmt.Fprintf(r.w, "\n%v\nThe list was built %s. At the last, the pair work's imbalance was %.1f%%.\n",
		profile, plural(r.sim.Pairs().Builds(), "time"), 100*r.sim.Particles().Imbalance())
	return err
}
