package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/h5md"
)

// none is the value of --out that writes nothing.
const none = "none"

const defaultName = "md.h5md"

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

// checkOutput finds what would stop createTrajectory, before any work is done.
func checkOutput(f *flags) error {
	if f.out == none || process.Index() != 0 {
		return nil
	}
	old, err := os.Stat(f.out)
	if _, name := filepath.Split(f.out); f.out != "" && name == "" || err == nil && old.IsDir() {
		return cli.WrongCall("--out %s names a folder: give a file, such as %s", f.out, filepath.Join(f.out, defaultName))
	}
	if err == nil {
		if !old.Mode().IsRegular() {
			return cli.WrongCall("%s is not a regular file: choose another name, or --out none", f.out)
		}
		if input, err := os.Stat(f.input); err == nil && os.SameFile(old, input) {
			return cli.WrongCall("--out names the input file %s: choose another name", f.input)
		}
	}
	if _, err := os.Lstat(f.out); err == nil && !f.force {
		return cli.WrongCall("%s exists: give --force to overwrite it, or choose another name", f.out)
	}
	if err := h5md.Available(); err != nil {
		return fmt.Errorf("%w\nOr run with --out none, which writes no trajectory", err)
	}
	return nil
}

func createTrajectory(f *flags, s *setup, sim *md.Simulation) (*trajectory, error) {
	if f.out == none {
		return nil, nil
	}
	lj := s.config.Potential
	header := h5md.Header{
		Version:  cli.Version,
		Units:    map[md.Units]h5md.Units{md.LJ: h5md.Reduced, md.Real: h5md.Real, md.Metal: h5md.Metal}[s.config.Units],
		Atoms:    sim.Particles().Len(),
		Mass:     slices.Repeat([]float64{s.state.Mass}, int(s.species)),
		Single:   sim.Pairs().Precision() == lattice.Mixed && s.state.Extent() <= singleExtent*lj.Sigma,
		Position: f.write.position, Velocity: f.write.velocity, Force: f.write.force,
		Columns: []h5md.Series{
			{Name: "temperature", Quantity: h5md.Temperature},
			{Name: "potential", Quantity: h5md.Energy},
			{Name: "kinetic", Quantity: h5md.Energy},
			{Name: "total", Quantity: h5md.Energy},
			{Name: "pressure", Quantity: h5md.Pressure},
		},
		Parameters: []h5md.Parameter{
			{Name: "start", Value: s.source},
			{Name: "seed", Value: fmt.Sprint(f.seed)},
			{Name: "ensemble", Value: ensemble{}.String()},
			{Name: "dt", Value: fmt.Sprint(s.config.TimeStep)},
			{Name: "epsilon", Value: fmt.Sprint(lj.Epsilon)},
			{Name: "sigma", Value: fmt.Sprint(lj.Sigma)},
			{Name: "cutoff", Value: fmt.Sprint(lj.Cutoff)},
			{Name: "shift", Value: lj.Shift.String()},
			{Name: "tail", Value: fmt.Sprint(lj.Tail)},
			{Name: "reproducible", Value: fmt.Sprint(f.machine.Reproducible)},
			{Name: "precision", Value: sim.Pairs().Precision().String()},
		},
	}
	t := &trajectory{path: f.out, write: f.write}
	if process.Count() > 1 {
		header.Piece = pieceAtoms
		t.share = f.write.frame(len(s.state.ID))
	}
	t.share.First, _ = sim.Particles().Share()
	return t, process.Lead(func(announce func(first, end int)) error {
		header.Identify = func(first int, id []int64, species []int32) {
			announce(first, first+len(id))
			process.Collect(id, first, first+len(id), s.state.ID, t.share.First)
			for i := range species {
				species[i] = s.species
			}
		}
		return t.create(header, f.force)
	}, func(first, end int) { process.Collect(nil, first, end, s.state.ID, t.share.First) })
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

// create makes the named file, or else the first free one of the default names.
func (t *trajectory) create(header h5md.Header, overwrite bool) (err error) {
	if t.path != "" {
		t.writer, err = h5md.Create(t.path, header, overwrite)
		return err
	}
	t.path = defaultName
	for n := 1; ; n++ {
		if t.writer, err = h5md.Create(t.path, header, false); !errors.Is(err, fs.ErrExist) {
			return err
		}
		t.path = fmt.Sprintf("md.%d.h5md", n)
	}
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
			now, box := sim.Thermo(), sim.Particles().Box()
			frame.Step, frame.Time, frame.Lo, frame.Edges = now.Step, now.Time, box.Lo, box.Edges()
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

func (t *trajectory) thermo(row md.Thermo) error {
	if t == nil || t.writer == nil {
		return nil
	}
	return t.writer.WriteThermo(row.Step, row.Time, []float64{row.Temperature, row.Potential, row.Kinetic, row.Total, row.Pressure})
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
