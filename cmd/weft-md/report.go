package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/h5md"
)

type layout struct {
	Ranks         int        `json:"ranks"`
	Decomposition []int      `json:"decomposition"`
	Threads       int        `json:"threads"`
	Lanes         int        `json:"lanes"`
	LocalVolume   [3]float64 `json:"local_volume"`
}

type summary struct {
	Atoms         int                 `json:"atoms"`
	Steps         int64               `json:"steps"`
	Seconds       float64             `json:"seconds"`
	Rate          float64             `json:"atom_steps_per_second"`
	SIMD          string              `json:"simd"`
	Precision     string              `json:"precision"`
	Threads       int                 `json:"threads"`
	Decomposition []int               `json:"decomposition"`
	Processes     int                 `json:"processes"`
	Drift         *float64            `json:"energy_drift,omitempty"`
	Trajectory    string              `json:"trajectory,omitempty"`
	Checkpoint    string              `json:"checkpoint,omitempty"`
	ResumedAt     int64               `json:"resumed_at,omitempty"`
	Minimum       *md.Minimum         `json:"minimum,omitempty"`
	Averages      map[string]estimate `json:"averages,omitempty"`
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func (r *run) layout() layout {
	p := r.sim.Particles()
	o := p.Options()
	l := layout{o.Decomposition.Size(), o.Decomposition, o.Threads, r.sim.Pairs().Lanes(), r.sim.Box().Edges()}
	for axis, n := range o.Decomposition {
		l.LocalVolume[axis] /= float64(n)
	}
	return l
}

func axesName(axes [3]bool) (name string) {
	for axis, has := range axes {
		if has {
			name += string("xyz"[axis])
		}
	}
	return name
}

func boundary(box lattice.Box) string {
	if box.Open[2] = box.Open[2] && !box.Flat; box.Open == [3]bool{} {
		return "periodic"
	}
	return "walls in " + axesName(box.Open)
}

// shownPairs is the most pairs of types that the header lists.
const shownPairs = 10

// header leaves a failed write for the first row to report.
func (r *run) header() {
	f, p, l := r.flags, r.sim.Particles(), r.layout()
	if f.json {
		if f.machine.ShowLayout {
			_ = json.NewEncoder(r.stdout).Encode(map[string]layout{"layout": l})
		}
		return
	}
	r.line("weft-md", "%s", cli.Version)
	r.describeAtoms()
	r.describePotential()
	r.describeRun()
	workers := plural(l.Threads, "thread")
	if process.Count() > 1 {
		workers = fmt.Sprintf("%d MPI processes of %s", process.Count(), workers)
	}
	r.line("machine", "%v, %v precision%s, %s, decomposition %v", p.Options().Target, r.sim.Pairs().Precision(),
		map[bool]string{true: ", reproducible"}[f.machine.Reproducible], workers, p.Options().Decomposition)
	if f.machine.ShowLayout {
		r.line("layout", "%s, %d lanes, local volume %.6g x %.6g x %.6g, %d atoms a rank on average",
			plural(l.Ranks, "rank"), l.Lanes, l.LocalVolume[0], l.LocalVolume[1], l.LocalVolume[2], p.Len()/l.Ranks)
	}
	if paths := slices.DeleteFunc([]string{f.out, f.dump, f.xyz}, func(path string) bool { return path == "" || path == none }); len(paths) > 0 {
		r.line("output", "%s, a frame every %s", strings.Join(paths, ", "), plural(int(f.every), "step"))
	}
	if f.checkpoint != "" {
		r.line("checkpoint", "%s%s", f.checkpoint, map[bool]string{true: fmt.Sprint(", resumed at step ", r.first)}[r.first > 0])
	}
	if r.sim.Pairs().Precision() != f.precision {
		cause := "the box is too wide for float32 coordinates"
		if f.machine.Reproducible && slices.ContainsFunc(r.sim.Coefficients(), func(p md.Pair) bool { return p.Cutoff > md.MixedReach*p.Size() }) {
			cause = "exact sums in float32 would lose the forces at this cutoff"
		}
		r.note(cause + ", so the run is in double precision")
	}
	for _, note := range r.remarks {
		r.line("note", "%s", note)
	}
	fmt.Fprintf(r.stdout, "\n%10s %12s", "step", "time")
	for _, q := range r.columns() {
		fmt.Fprintf(r.stdout, " %16s", q.name)
	}
	for types, _ := r.sim.Census(); f.msd && len(types) > 0; types = types[1:] {
		fmt.Fprintf(r.stdout, " %16s", "msd_"+typeName(r.state.Names, types[0]))
	}
	fmt.Fprintln(r.stdout)
}

func (r *run) line(name, format string, args ...any) {
	fmt.Fprintf(r.stdout, "%-11s%s\n", name, fmt.Sprintf(format, args...))
}

func (r *run) describeAtoms() {
	types, counts := r.sim.Census()
	var kinds []string
	for kind, t := range types {
		kinds = append(kinds, fmt.Sprintf("%.0f of %smass %g", counts[kind], map[bool]string{true: "type " + typeName(r.state.Names, t) + " and "}[len(types) > 1], r.state.Mass[t-1]))
	}
	if len(types) > shownPairs {
		kinds = []string{fmt.Sprintf("%d of %d types", r.sim.Particles().Len(), len(types))}
	}
	r.line("atoms", "%s, from %s", strings.Join(kinds, ", "), r.source())
	box, walls := r.sim.Box(), ""
	edges := box.Edges()
	size := strings.ReplaceAll(strings.Trim(fmt.Sprintf("%.8g", edges[:box.Dimensions()]), "[]"), " ", " x ")
	if box.Tilt != [3]float64{} {
		size += fmt.Sprintf(", tilt %.8g %.8g %.8g", box.Tilt[0], box.Tilt[1], box.Tilt[2])
	}
	if boundary(box) != "periodic" {
		walls = fmt.Sprintf(" (%v)", r.config.Wall)
	}
	r.line("box", "%s, %s%s, density %.6g", size, boundary(box), walls, r.sim.Thermo().Density)
}

func (r *run) describePotential() {
	p, pairs := r.flags.potential, r.sim.Coefficients()
	name := cmp.Or(p.Formula, "Lennard-Jones")
	coefficients := func(pair md.Pair) string {
		if !p.NeedsPairs() {
			return fmt.Sprintf("cutoff %.12g", pair.Cutoff)
		}
		return fmt.Sprintf("epsilon %.12g, sigma %.12g, cutoff %.12g", pair.Epsilon, pair.Sigma, pair.Cutoff)
	}
	if !slices.ContainsFunc(pairs, func(pair md.Pair) bool { return coefficients(pair) != coefficients(pairs[0]) }) {
		name, pairs = name+", "+coefficients(pairs[0]), nil
	}
	r.line("potential", "%s, shift %v, tail %s", name, p.Shift, map[bool]string{true: "on", false: "off"}[p.Tail])
	for i, pair := range pairs {
		if i == shownPairs {
			r.line("pair", "and %d more", len(pairs)-i)
			break
		}
		r.line("pair", "%d %d: %s", pair.I, pair.J, coefficients(pair))
	}
}

func (r *run) describeRun() {
	if m := r.notes.Minimum; m != nil {
		r.line("minimum", "%s %s: potential %.10g, largest force %.3g",
			map[bool]string{true: "reached in", false: "NOT reached in"}[m.Converged], plural(int(m.Iterations), "iteration"), m.Potential, m.Force)
	}
	held := ""
	for _, p := range r.sim.Parameters() {
		if slices.Contains([]string{"temperature", "ramp", "tdamp", "pressure", "pdamp"}, p.Name) {
			held += fmt.Sprintf(", %s %s", p.Name, p.Value)
		}
	}
	r.line("run", "%v, %s of %g, %v units%s", r.config.Ensemble(), plural(int(r.flags.steps), "step"), r.config.TimeStep, r.config.Units, held)
}

// columns returns the quantities that a printed row has.
func (r *run) columns() []quantity {
	last := map[bool]string{false: "pressure", true: "volume"}[r.flags.ensemble == md.NPT]
	return scalars[:1+slices.IndexFunc(scalars, func(q quantity) bool { return q.name == last })]
}

func (r *run) print(t *row) error {
	if !r.flags.json {
		text := fmt.Appendf(nil, "%10d %12.8g", t.Step, t.Time)
		for _, x := range append(t.values(r.columns()), t.MSD...) {
			text = fmt.Appendf(text, " %#16.10g", x)
		}
		_, err := r.stdout.Write(append(text, '\n'))
		return err
	}
	line := struct {
		Step        int64     `json:"step"`
		Time        float64   `json:"time"`
		Temperature float64   `json:"temperature"`
		Potential   float64   `json:"potential"`
		Kinetic     float64   `json:"kinetic"`
		Total       float64   `json:"total"`
		Pressure    float64   `json:"pressure"`
		Density     float64   `json:"density,omitempty"`
		Volume      float64   `json:"volume,omitempty"`
		MSD         []float64 `json:"msd,omitempty"`
	}{t.Step, t.Time, t.Temperature, t.Potential, t.Kinetic, t.Total, t.Pressure, 0, 0, t.MSD}
	if r.flags.ensemble == md.NPT {
		line.Density, line.Volume = t.Density, t.Volume
	}
	return json.NewEncoder(r.stdout).Encode(line)
}

func (r *run) summary(elapsed time.Duration) error {
	f, p, last := r.flags, r.sim.Particles(), r.sim.Thermo()
	s := summary{Atoms: p.Len(), Steps: last.Step - r.first, Seconds: max(elapsed, 1).Seconds(), SIMD: p.Options().Target.String(),
		Precision: r.sim.Pairs().Precision().String(), Threads: p.Options().Threads, Decomposition: p.Options().Decomposition,
		Processes: process.Count(), Checkpoint: f.checkpoint, ResumedAt: r.first, Minimum: r.notes.Minimum}
	s.Rate = float64(s.Atoms) * float64(s.Steps) / s.Seconds
	if f.out != none {
		s.Trajectory = f.out
	}
	if f.ensemble != md.LangevinNVT && !f.has("ramp-to") {
		s.Drift = new(last.Conserved - r.notes.First)
	}
	if f.has("equilibrate", "sample") {
		s.Averages = r.notes.Analysis.estimates()
	}
	if f.json {
		return json.NewEncoder(r.stdout).Encode(map[string]summary{"summary": s})
	}
	if s.Averages != nil {
		fmt.Fprintf(r.stdout, "\nAverages of %s from step %d on, with block errors\n", plural(int(r.notes.Analysis.samples()), "sample"), f.equilibrate)
	}
	for _, q := range averaged {
		if e, ok := s.Averages[q.name]; ok && (f.ensemble == md.NPT || q.unit != h5md.Density && q.unit != h5md.Volume) {
			fmt.Fprintf(r.stdout, "%-20s%v\n", q.name, e)
		}
	}
	text := fmt.Sprintf("\n%s in %.3g s: %.3g million atom-steps/s", plural(int(s.Steps), "step"), s.Seconds, s.Rate/1e6)
	if s.Drift != nil {
		text += fmt.Sprintf(", energy drift %+.3g per atom", *s.Drift)
	}
	_, err := fmt.Fprintln(r.stdout, text)
	return err
}

func (r *run) profile() error {
	profile := r.sim.Particles().Profile()
	if r.flags.json {
		return json.NewEncoder(r.stdout).Encode(map[string]lattice.Profile{"profile": profile})
	}
	_, err := fmt.Fprintf(r.stdout, "\n%v\nThe list was built %s. At the last, the pair work's imbalance was %.1f%%.\n",
		profile, plural(r.sim.Pairs().Builds(), "time"), 100*r.sim.Particles().Imbalance())
	return err
}
