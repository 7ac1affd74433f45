package flow

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
)

// Workflow is a set of named modules, and the parameters of their run.
type Workflow struct {
	// Registry names the modules' types. It may be nil.
	Registry *Registry
	// RunID is part of every random seed.
	RunID        string
	Trajectories Range
	// Grid is the extents of the lattice, if a module needs one.
	Grid []int
	// Databases names the SQLite files.
	Databases Databases

	entries []entry
}

// Databases names the SQLite files of a run.
type Databases struct {
	Application, Result, StatBase string
}

// Range is the trajectories from Start up to End, which is left out.
type Range struct{ Start, End, Step int }

type entry struct {
	name, kind string
	module     Module
}

// Options says how to run a workflow. None of them changes what a rerun skips.
type Options struct {
	Machine lattice.Options
}

// Add adds a module. It may come before those that make its inputs.
func (w *Workflow) Add(name string, m Module) {
	w.entries = append(w.entries, entry{name, w.Registry.nameOf(m), m})
}

type problems struct{ list []error }

func (p *problems) of(_ *entry, err error) { p.list = append(p.list, err) }

// Run checks the workflow and runs it.
func (w *Workflow) Run(ctx context.Context, options Options) error {
	pl := &planner{options: options, modules: map[string]*node{}, objects: map[string]*object{}, problems: &problems{}}
	pl.grid = sync.OnceValues(func() (*lattice.Grid, error) { return lattice.NewWith(w.Grid, options.Machine) })
	for i, e := range w.entries {
		pl.modules[e.name] = &node{entry: e, id: i}
	}
	for _, e := range w.entries {
		pl.plan(pl.modules[e.name])
	}
	if err := errors.Join(pl.problems.list...); err != nil {
		return err
	}
	for t := w.Trajectories.Start; t < w.Trajectories.End; t += w.Trajectories.Step {
		for _, n := range pl.order {
			r := &Run{Trajectory: t, runID: w.RunID, node: n, wanted: func(*object) bool { return true }}
			for _, f := range n.writes {
				if err := os.MkdirAll(filepath.Dir(f.path(t)), 0o777); err != nil {
					return err
				}
			}
			if err := process.Agree(n.task(ctx, r)); err != nil {
				return err
			}
		}
		for i := range pl.order {
			for _, o := range pl.order[len(pl.order)-1-i].outputs {
				if f, ok := o.value.(interface{ Free() }); ok {
					f.Free()
				}
			}
		}
	}
	return nil
}
