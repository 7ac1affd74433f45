package peer

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// GROMACS runs the job in GROMACS, in mixed precision, with the neighbour list
// of [Fastest].
//
// It uses leap-frog, the fastest integrator there, which takes the system's
// velocities to be half a step old and averages the kinetic energy over two
// half steps. So only the potential energy of the start agrees with LAMMPS to
// rounding; the other values differ at the order of the time step.
func GROMACS(ctx context.Context, job Job) (Result, error) {
	r, err := runGROMACS(ctx, job)
	if err != nil {
		return Result{}, fmt.Errorf("GROMACS: %w", err)
	}
	return r, nil
}

func runGROMACS(ctx context.Context, job Job) (Result, error) {
	if err := job.check(); err != nil {
		return Result{}, err
	}
	program, err := find("WEFT_GROMACS", "gmx")
	if err != nil {
		return Result{}, err
	}
	return inWorkspace(program, gromacsFiles(job), func(w workspace) (Result, error) {
		for _, call := range []struct{ args, input string }{
			// The one warning is that the centre of mass is left to move.
			{args: "grompp -f job.mdp -c job.g96 -p job.top -o job.tpr -maxwarn 1"},
			{args: "mdrun -deffnm job -nt 1 -nb cpu -noconfout -cpt -1"},
			{args: "energy -f job.edr -o job.xvg -xvg none -dp", input: "Potential\nKinetic-En.\nPressure\n\n"},
		} {
			if _, err := w.run(ctx, call.input, strings.Fields("-quiet "+call.args)...); err != nil {
				return Result{}, err
			}
		}
		log, logErr := w.read("job.log")
		energies, energiesErr := w.read("job.xvg")
		if err := cmp.Or(logErr, energiesErr); err != nil {
			return Result{}, err
		}
		return parseGROMACS(job, log, energies)
	})
}

// barPerUnit is 1 kJ/mol/nm³ in bar.
const barPerUnit = 1e25 / 6.02214076e23

// parseGROMACS reads the log of mdrun and a table with the columns time,
// potential energy, kinetic energy and pressure.
func parseGROMACS(job Job, log, energies string) (Result, error) {
	version, versionErr := labelled(log, "GROMACS version:")
	precision, precisionErr := labelled(log, "Precision:")
	simd, simdErr := labelled(log, "SIMD instructions:")
	energies = strings.TrimSpace(energies)
	lastRow := energies[strings.LastIndexByte(energies, '\n')+1:]
	var nsPerDay, time, potential, kinetic, pressure float64
	err := cmp.Or(versionErr, precisionErr, simdErr,
		scanLabelled(log, "Performance:", &nsPerDay),
		scanNumbers(lastRow, &time, &potential, &kinetic, &pressure))
	if err != nil {
		return Result{}, err
	}

	n := float64(len(job.System.ID))
	r := Result{
		Version: version,
		Settings: fmt.Sprintf("%s precision, %s, mdrun -nt 1 -nb cpu, leap-frog, list radius %.6g sigma rebuilt every %d steps",
			precision, simd, job.Cutoff+skin, rebuildEvery),
		// The wall time in the log has only milliseconds, and includes the
		// forces of the start. The rate has more digits and is per step.
		Seconds:   float64(job.Steps) * job.TimeStep * argonTau / 1000 / nsPerDay * 86400,
		Potential: potential / argonEpsilon / n,
		Kinetic:   kinetic / argonEpsilon / n,
		Pressure:  pressure / barPerUnit * argonSigma * argonSigma * argonSigma / argonEpsilon,
	}
	if n > 1 {
		r.Temperature = 2 * r.Kinetic * n / (3*n - 3)
	}
	return r, nil
}
