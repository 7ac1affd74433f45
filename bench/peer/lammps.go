package peer

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/weft-hpc/weft/md/datafile"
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
	r, err := runLAMMPS(ctx, job, mode)
	if err != nil {
		return Result{}, fmt.Errorf("LAMMPS: %w", err)
	}
	return r, nil
}

func runLAMMPS(ctx context.Context, job Job, mode Mode) (Result, error) {
	if err := job.check(); err != nil {
		return Result{}, err
	}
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
	if err := datafile.Write(&data, job.atoms()); err != nil {
		return Result{}, err
	}
	files := map[string][]byte{
		"job.data": data.Bytes(),
		"job.in":   fmt.Appendf(nil, lammpsScript, job.Cutoff, skin, rebuild, job.TimeStep, job.Steps),
	}
	return inWorkspace(program, files, func(w workspace) (Result, error) {
		output, err := w.run(ctx, "", args...)
		if err != nil {
			return Result{}, err
		}
		r, err := parseLAMMPS(output)
		r.Settings = fmt.Sprintf("double precision, 1 thread, %s, skin %g, neigh_modify %s", style, skin, rebuild)
		return r, err
	})
}

const lammpsScript = `units lj
atom_style atomic
read_data job.data
mass 1 1
pair_style lj/cut %v
pair_coeff 1 1 1 1
neighbor %v bin
neigh_modify %s
timestep %v
fix motion all nve
thermo_style custom step temp pe ke press
thermo_modify norm yes
run %d post no
print "Last step: $(temp:%%.17g) $(pe:%%.17g) $(ke:%%.17g) $(press:%%.17g)"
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
