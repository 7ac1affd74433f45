package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/weft-hpc/weft/bench/peer"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
)

// Entry is one program's best time in a race.
type Entry struct {
	Program   string    `json:"program"`
	Precision Precision `json:"precision"`
	Threads   int       `json:"threads"`
	Settings  string    `json:"settings"`
	// Rate is in millions of atom-steps a second. It is zero for a peer that is
	// not installed.
	Rate float64 `json:"rate"`
	// Ratio is Rate over that of the entry named Versus, if that one has run.
	Ratio  float64 `json:"ratio,omitempty"`
	Versus string  `json:"versus,omitempty"`

	run   func() (peer.Result, error)
	rival *Entry
}

var errAlone = errors.New("a race is for one process: run it without a launcher")

// sameJob compares the energies that two runs end with. Trajectories diverge, but
// only as far as the energy fluctuates.
func sameJob(a, b, atoms float64) bool { return math.Abs(a-b) < 0.03+4/math.Sqrt(atoms) }

// Race runs the same liquid, of so many fcc cells, through Weft, LAMMPS and
// GROMACS on one thread, and through Weft on all of the suite's threads. The
// programs take turns for some rounds, so that a noisy machine treats them
// alike. Times are those of the step loops.
func (s *Suite) Race(ctx context.Context, cells []int, steps, rounds int) ([]*Entry, error) {
	if process.Count() > 1 {
		return nil, errAlone
	}
	if err := LJ.Check(cells, s.options); err != nil {
		return nil, err
	}
	sim, err := melt(ctx, cells, Double, s.options, 3*meltSteps)
	if err != nil {
		return nil, err
	}
	liquid := sim.State()
	sim.Close()

	job := peer.Job{System: liquid.Snapshot(md.LJ), Cutoff: meltCutoff, TimeStep: meltTimeStep, Steps: steps}
	lammps := &Entry{Program: "LAMMPS", Precision: Double, Threads: 1, run: func() (peer.Result, error) { return peer.LAMMPS(ctx, job, peer.Fastest) }}
	gromacs := &Entry{Program: "GROMACS", Precision: Single, Threads: 1, run: func() (peer.Result, error) { return peer.GROMACS(ctx, job) }}
	var entries []*Entry
	for _, rival := range []*Entry{lammps, gromacs} {
		one := weftEntry(ctx, liquid, steps, rival, lattice.Options{Target: s.options.Target, Threads: 1})
		if entries = append(entries, rival, one); s.options.Threads > 1 {
			entries = append(entries, weftEntry(ctx, liquid, steps, one, s.options))
		}
	}

	for range rounds {
		var energies []float64
		for _, e := range entries {
			result, err := e.run()
			if errors.Is(err, peer.ErrNotInstalled) {
				e.Settings = "not installed"
				continue
			} else if err != nil {
				return nil, err
			}
			e.Settings = result.Version + ", " + result.Settings
			e.Rate = max(e.Rate, 1e-6*float64(len(liquid.ID))*float64(steps)/result.Seconds)
			if energies = append(energies, result.Potential); !sameJob(result.Potential, energies[0], float64(len(liquid.ID))) {
				return nil, fmt.Errorf("%s ends with a potential energy of %g, against %g: it has not run the same job", e.Program, result.Potential, energies[0])
			}
		}
	}
	for _, e := range entries {
		if e.rival != nil && e.rival.Rate > 0 {
			e.Ratio, e.Versus = e.Rate/e.rival.Rate, e.rival.Program+" on 1 thread"
		}
	}
	return entries, nil
}

func weftEntry(ctx context.Context, liquid *md.State, steps int, rival *Entry, options lattice.Options) *Entry {
	e := &Entry{Program: "Weft", Precision: rival.Precision, rival: rival}
	e.run = func() (peer.Result, error) {
		sim, err := simulate(liquid, e.Precision, options)
		if err != nil {
			return peer.Result{}, err
		}
		defer sim.Close()
		start := time.Now()
		for left := steps; left > 0 && err == nil; left -= meltSteps {
			err = sim.Run(ctx, int64(min(left, meltSteps)))
		}
		used := sim.Particles().Options()
		e.Threads = used.Threads
		return peer.Result{Seconds: time.Since(start).Seconds(), Potential: sim.Thermo().Potential,
			Version: used.Target.String(), Settings: "list checked at every step"}, err
	}
	return e
}
