package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/h5md"
)

// singleExtent is how far from the origin, in sigma, float32 still resolves
// 1e-4 sigma.
const singleExtent = 1e-4 * (1 << 23)

// trajectory is the output file. A nil one writes nothing.
type trajectory struct {
	path   string
	write  elements
	writer *h5md.Writer // in process 0
	frames int
	// share is this process's atoms in the frame being written, under MPI.
	share h5md.Frame
}

// pieceAtoms is how many atoms process 0 collects from the others at a time.
const pieceAtoms = 1 << 18

// single reports whether a new run's trajectory is in float32.
func (r *run) single() bool {
	return r.sim.Pairs().Precision() == lattice.Mixed &&
		!slices.ContainsFunc(r.sim.Coefficients(), func(p md.Pair) bool { return p.Size() > 0 && r.state.Extent() > singleExtent*p.Size() })
}

func (r *run) trajectoryHeader() h5md.Header {
	f, box := r.flags, r.state.Box
	header := h5md.Header{
		Version: cli.Version, Run: r.notes.Run, Single: r.notes.Single,
		Units: map[md.Units]h5md.Units{md.LJ: h5md.Reduced, md.Real: h5md.Real, md.Metal: h5md.Metal}[r.config.Units],
		Atoms: r.sim.Particles().Len(), Mass: r.state.Mass, Names: r.state.Names,
		Open: box.Open, Flat: box.Flat, Tilted: box.Tilt != [3]float64{},
		Position: f.write.position, Velocity: f.write.velocity, Force: f.write.force,
	}
	for _, p := range slices.Concat(r.sim.Parameters(), r.notes.Settings) {
		header.Parameters = append(header.Parameters, h5md.Parameter(p))
	}
	for _, q := range scalars {
		header.Columns = append(header.Columns, h5md.Series{Name: q.name, Quantity: q.unit})
	}
	header.Columns = append(header.Columns, h5md.Series{Name: "pressure_tensor", Shape: []int{6}, Quantity: h5md.Pressure})
	if types, _ := r.sim.Census(); f.msd {
		header.Columns = append(header.Columns, h5md.Series{Name: "msd", Shape: []int{len(types)}, Quantity: h5md.Area})
	}
	for _, result := range r.notes.Analysis.results(r.sim) {
		header.Results = append(header.Results, result.Series)
	}
	return header
}

// openTrajectory creates the file, or cuts it back to where the checkpoint was taken.
func (r *run) openTrajectory(resumed bool) (*trajectory, error) {
	f, atoms := r.flags, r.state
	if f.out == none {
		return nil, nil
	}
	t, header := &trajectory{path: f.out, write: f.write, frames: r.notes.Mark.Frames}, r.trajectoryHeader()
	if process.Count() > 1 {
		header.Piece = pieceAtoms
		t.share = f.write.frame(len(atoms.ID))
	}
	t.share.First, _ = r.sim.Particles().Share()
	types := atoms.Snapshot(r.config.Units).Type
	identify := func(first, end int, id []int64, species []int32) {
		process.Collect(id, first, end, atoms.ID, t.share.First)
		process.Collect(species, first, end, types, t.share.First)
	}
	return t, process.Lead(func(announce func(first, end int)) (err error) {
		header.Identify = func(first int, id []int64, species []int32) {
			announce(first, first+len(id))
			identify(first, first+len(id), id, species)
		}
		// A run may be killed between its first checkpoint and the making of this file.
		if _, err := os.Stat(f.out); resumed && (r.notes.Mark != h5md.Mark{} || !errors.Is(err, fs.ErrNotExist)) {
			t.writer, err = h5md.Resume(f.out, header, r.notes.Mark)
			return err
		}
		t.writer, err = h5md.Create(f.out, header, f.force && f.has("out") || resumed)
		return err
	}, func(first, end int) { identify(first, end, nil, nil) })
}

// writeResults brings the analysis in the file up to date.
func (r *run) writeResults() (err error) {
	if t := r.files.trajectory; t != nil && t.writer != nil && r.notes.Analysis.samples() > 0 {
		for _, result := range r.notes.Analysis.results(r.sim) {
			if err == nil {
				err = t.writer.WriteResult(result.Name, result.values())
			}
		}
	}
	return process.Agree(err)
}

// frame returns room for these elements of n atoms.
func (e elements) frame(n int) (frame h5md.Frame) {
	if e.position {
		frame.Position, frame.Image = make([][3]float64, n), make([][3]int32, n)
	}
	if e.velocity {
		frame.Velocity = make([][3]float64, n)
	}
	if e.force {
		frame.Force = make([][3]float64, n)
	}
	return frame
}

func (t *trajectory) frame(sim *md.Simulation) error {
	if t == nil {
		return nil
	}
	t.frames++
	alone := process.Count() == 1
	if !alone {
		t.read(&t.share, sim)
	}
	return process.Lead(func(announce func(first, end int)) error {
		return t.writer.WriteFrame(func(frame *h5md.Frame) {
			now, box := sim.Thermo(), sim.Box()
			frame.Step, frame.Time, frame.Lo, frame.Edges, frame.Tilt = now.Step, now.Time, box.Lo, box.Edges(), box.Tilt
			if alone {
				t.read(frame, sim)
				return
			}
			end := frame.First + max(len(frame.Position), len(frame.Velocity), len(frame.Force))
			announce(frame.First, end)
			t.collect(frame, end)
		})
	}, func(first, end int) { t.collect(&h5md.Frame{First: first}, end) })
}

// read fills a frame with this process's atoms.
func (t *trajectory) read(frame *h5md.Frame, sim *md.Simulation) {
	if t.write.position {
		sim.Positions(frame.Position, frame.Image)
	}
	if t.write.velocity {
		sim.Velocities(frame.Velocity)
	}
	if t.write.force {
		sim.Forces(frame.Force)
	}
}

// collect fills a piece of a frame in process 0 from all processes' shares.
func (t *trajectory) collect(piece *h5md.Frame, end int) {
	process.Collect(piece.Position, piece.First, end, t.share.Position, t.share.First)
	process.Collect(piece.Image, piece.First, end, t.share.Image, t.share.First)
	process.Collect(piece.Velocity, piece.First, end, t.share.Velocity, t.share.First)
	process.Collect(piece.Force, piece.First, end, t.share.Force, t.share.First)
}

func (t *trajectory) thermo(r *row) error {
	if t == nil || t.writer == nil {
		return nil
	}
	return t.writer.WriteThermo(r.Step, r.Time, slices.Concat(r.values(scalars), r.PressureTensor[:], r.MSD))
}

// close finishes the file, and adds to the error of a failed run what is in it.
func (t *trajectory) close(failure error) error {
	if t == nil || t.writer == nil {
		return failure
	}
	if err := t.writer.Close(); err != nil && !errors.Is(failure, err) {
		return errors.Join(failure, err)
	} else if err == nil && failure != nil {
		return fmt.Errorf("%w\n%s keeps the %s so far", failure, t.path, plural(t.frames, "frame"))
	}
	return failure
}
