package peer

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/weft-hpc/weft/md/datafile"
	"github.com/weft-hpc/weft/md/snapshot"
)

// Mode is how LAMMPS is run.
type Mode uint8

const (
	// Exact uses the plain pair style and tests the neighbour list at every
	// step, so that no pair is missed.
	Exact Mode = iota
	// Fastest uses the OPT package and rebuilds the list every 20 steps without
	// a test, as the standard melt does. It may miss pairs near the cutoff.
	Fastest
)

// LAMMPS runs the job in LAMMPS.
func LAMMPS(ctx context.Context, job Job, mode Mode) (Result, error) {
	if err := job.check(); err != nil {
		return Result{}, fmt.Errorf("LAMMPS: %w", err)
	}
	commands := fmt.Sprintf("mass 1 1\npair_style lj/cut %v\npair_coeff 1 1 1 1\ntimestep %v\nfix motion all nve", job.Cutoff, job.TimeStep)
	return Deck{System: job.atoms(), Commands: commands, Steps: job.Steps}.Run(ctx, mode)
}

// Deck is any run of LAMMPS.
type Deck struct {
	// System gives the units, the box, the atoms and their masses.
	System *snapshot.Snapshot
	// Commands sets up the potential and the fixes.
	Commands string
	Steps    int
	// Minimize takes so many steps of minimisation, in place of dynamics.
	Minimize bool
}

// Run runs the deck in LAMMPS.
func (d Deck) Run(ctx context.Context, mode Mode) (Result, error) {
	r, err := d.run(ctx, mode)
	if err != nil {
		return Result{}, fmt.Errorf("LAMMPS: %w", err)
	}
	return r, nil
}

func (d Deck) run(ctx context.Context, mode Mode) (Result, error) {
	args := []string{"-in", "job.in", "-log", "none", "-nocite"}
	var style, rebuild string
	switch mode {
	case Exact:
		style, rebuild = "no suffix", "every 1 delay 0 check yes"
	case Fastest:
		style, rebuild = "-sf opt", fmt.Sprintf("every %d delay 0 check no", rebuildEvery)
		args = append(args, "-sf", "opt")
	default:
		return Result{}, fmt.Errorf("mode %d is neither Exact nor Fastest", mode)
	}
	program, err := find("WEFT_LAMMPS", "lmp", "lmp_serial", "lmp_mpi")
	if err != nil {
		return Result{}, err
	}

	var data bytes.Buffer
	system, dimensions, boundary := *d.System, 3, []string{"p", "p", "p"}
	if system.PairStyle, system.Pairs = "", nil; system.Flat {
		dimensions = 2
	}
	for axis, open := range system.Open[:dimensions] {
		if open {
			boundary[axis] = "f"
		}
	}
	if err := datafile.Write(&data, &system); err != nil {
		return Result{}, err
	}
	action := fmt.Sprint("run ", d.Steps, " post no")
	if d.Minimize {
		action = fmt.Sprint("minimize 0 0 ", d.Steps, d.Steps)
	}
	files := map[string][]byte{
		"job.data": data.Bytes(),
		"job.in":   fmt.Appendf(nil, lammpsScript, cmp.Or(system.Units, "lj"), dimensions, strings.Join(boundary, " "), skin, rebuild, d.Commands, action),
	}
	return inWorkspace(program, files, func(w workspace) (Result, error) {
		output, err := w.run(ctx, "", args...)
		if err != nil {
			return Result{}, err
		}
		r, err := parseLAMMPS(output)
		t := &r.PressureTensor
		err = cmp.Or(err, scanLabelled(output, "Tensor:", &t[0], &t[1], &t[2], &t[3], &t[4], &t[5]))
		r.Settings = fmt.Sprintf("double precision, 1 thread, %s, skin %g, neigh_modify %s", style, skin, rebuild)
		return r, err
	})
}

const lammpsScript = `units %s
dimension %d
boundary %s
atom_style atomic
read_data job.data
neighbor %v bin
neigh_modify %s
%s
thermo_style custom step temp pe ke press pxy
thermo_modify norm yes
%s
print "Last step: $(temp:%%.17g) $(pe:%%.17g) $(ke:%%.17g) $(press:%%.17g)"
print "Tensor: $(pxx:%%.17g) $(pyy:%%.17g) $(pzz:%%.17g) $(pxy:%%.17g) $(pxz:%%.17g) $(pyz:%%.17g)"
`

func parseLAMMPS(output string) (Result, error) {
	var r Result
	version, err := labelled(output, "LAMMPS (")
	r.Version = strings.TrimSuffix(version, ")")
	err = cmp.Or(err,
		scanLabelled(output, "Loop time of ", &r.Seconds),
		scanLabelled(output, "Last step:", &r.Temperature, &r.Potential, &r.Kinetic, &r.Pressure))
	return r, err
}
