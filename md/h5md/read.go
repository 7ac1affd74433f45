package h5md

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"github.com/weft-hpc/weft/internal/claim"
	"github.com/weft-hpc/weft/internal/hdf5"
	"github.com/weft-hpc/weft/md/snapshot"
)

// Recognise reports whether a file that starts with head is HDF5, which is as
// much as its first bytes tell. It looks at 8 bytes, and for a file that starts
// with a user block, at those from 512, 1024 and so on.
func Recognise(head []byte) bool {
	const signature = "\x89HDF\r\n\x1a\n"
	for at := 0; at+len(signature) <= len(head); at = max(2*at, 512) {
		if string(head[at:][:len(signature)]) == signature {
			return true
		}
	}
	return false
}

// readAttempts is how often Read tries a file that keeps changing under it.
const readAttempts = 5

// Read reads one frame of an H5MD file, Weft's or another program's. A negative
// frame counts from the end, so -1 is the last.
//
// Of the n atoms in order of id, it returns those from n*share/shares up to
// n*(share+1)/shares. It is not collective. So if a running job is writing the
// file, calls with a negative frame may find different steps.
//
// Another program's numbers are converted to real units if they have units, and
// kept as they are if not. docs/trajectory.md gives the rules.
func Read(path string, frame int, share, shares int) (*snapshot.Snapshot, error) {
	if err := Available(); err != nil {
		return nil, err
	}
	s, err := readSettled(path, frame, share, shares)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, claim.WithoutPath(err))
	}
	return s, nil
}

// readSettled tries again after a failure that a writer may have caused.
func readSettled(path string, frame, share, shares int) (*snapshot.Snapshot, error) {
	if share < 0 || share >= shares {
		return nil, fmt.Errorf("there is no share %d of %d", share, shares)
	}
	for attempt := 1; ; attempt++ {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.Mode().IsRegular() {
			return nil, errors.New("it is not a regular file")
		}
		f, err := hdf5.Open(path)
		r := &reader{file: f, frame: frame}
		if err == nil {
			err = errors.Join(r.read(share, shares), f.Close())
		}
		if err == nil {
			return &r.out, nil
		}
		time.Sleep(time.Millisecond)
		now, statErr := os.Stat(path)
		if attempt == readAttempts || statErr != nil || now.Size() == info.Size() && now.ModTime().Equal(info.ModTime()) {
			return nil, err
		}
	}
}

// reader makes a snapshot of one frame.
type reader struct {
	file       *hdf5.File
	label      *label // nil for another program's file
	group      string // of the particles
	lengthUnit string // of the positions; "" in a file without units

	frame            int
	step             int64
	atoms, dimension int

	out snapshot.Snapshot
}

func (r *reader) read(share, shares int) (err error) {
	if r.label, err = readLabel(r.file); err != nil {
		return err
	}
	if err := r.findGroup(); err != nil {
		return err
	}
	position, err := r.findFrame()
	if err != nil {
		return err
	}
	if err := r.readBox(); err != nil {
		return err
	}
	if err := r.readAtoms(position, share, shares); err != nil {
		return err
	}
	if r.label != nil {
		r.out.Units = unitSystems[r.label.units].name
		return r.readPotential()
	}
	if r.lengthUnit != "" {
		r.out.Units = unitSystems[Real].name
	}
	return nil
}

// findGroup finds the particles, and refuses what Weft cannot simulate.
func (r *reader) findGroup() error {
	entries, err := r.file.Entries()
	if err != nil {
		return err
	}
	var groups []string
	for _, e := range entries {
		switch parent := path.Dir(e.Path); {
		case parent == "/particles" && e.Kind != hdf5.AliasEntry:
			groups = append(groups, e.Path)
		case parent == "/connectivity", e.Path == "/connectivity" && e.Kind != hdf5.OtherEntry:
			return fmt.Errorf("it has connectivity (%s), and Weft has no bonds", e.Path)
		}
	}
	switch len(groups) {
	case 0:
		return errors.New("it is not an H5MD trajectory: it has no group under /particles")
	case 1:
		r.group = groups[0]
	default:
		return fmt.Errorf("it has several groups of particles (%s), and Weft reads only one", strings.Join(groups, ", "))
	}
	for _, name := range []string{"/charge", "/charges"} {
		found, err := r.file.Has(r.group + name)
		if err != nil {
			return err
		}
		if found {
			return fmt.Errorf("it has charges (%s), and Weft has no electrostatics", r.group+name)
		}
	}
	return nil
}

// findFrame returns the frame's positions, which decide its step and time.
func (r *reader) findFrame() (*element, error) {
	e, frames, err := r.open("position")
	if err != nil {
		return nil, err
	}
	if e == nil {
		return nil, fmt.Errorf("it has no positions (%s/position)", r.group)
	}
	if frames == 0 {
		return nil, errors.New("it has no frames")
	}
	if r.frame < -frames || r.frame >= frames {
		return nil, fmt.Errorf("it has no frame %d: its frames are 0 to %d", r.frame, frames-1)
	}
	if r.frame < 0 {
		r.frame += frames
	}
	if len(e.shape) != 2 || e.shape[0] < 1 || e.shape[1] != 2 && e.shape[1] != 3 {
		return nil, fmt.Errorf("%s has the shape %v in a frame, not atoms by 2 or 3", e.path, e.shape)
	}
	r.atoms, r.dimension = e.shape[0], e.shape[1]
	if r.lengthUnit, err = r.unit(e.path); err != nil || len(e.index) == 0 {
		return e, err
	}
	e.index[0] = r.frame
	return e, r.readClock(r.group + "/position")
}

func (r *reader) readClock(group string) error {
	step, err := clock[int64](r, group+"/step")
	if err != nil {
		return err
	}
	if r.step, err = step(r.frame); err != nil {
		return err
	}
	r.out.Step = r.step
	if found, err := r.file.Has(group + "/time"); !found || err != nil {
		return err
	}
	time, err := clock[float64](r, group+"/time")
	if err != nil {
		return err
	}
	if r.out.Time, err = time(r.frame); err != nil {
		return err
	}
	scale, err := r.scale(group+"/time", unitSystems[Real].time, "")
	r.out.Time *= scale
	return err
}
