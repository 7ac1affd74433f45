package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/h5md"
)

// notes is what the command keeps in a checkpoint, besides the simulation. Its fields
// are the format. A checkpoint is taken before its step is recorded, so a resumed run
// begins by recording that step.
type notes struct {
	// Flags has those that were given. Files are named from the checkpoint's folder.
	Flags    map[string][]string
	Input    string
	File     fileSettings
	Settings []md.Parameter

	// Run is the trajectory's identity, and Single says that it is in float32.
	Run    string
	Single bool
	// Mark and Bytes are where the trajectory and the text files end.
	Mark  h5md.Mark
	Bytes map[string]int64
	// Endings tell the text files from those of another run.
	Endings map[string]uint32

	// First is the conserved energy at step 0.
	First    float64
	Minimum  *md.Minimum
	Analysis statistics
}

// saved is a checkpoint of this command.
type saved struct {
	*md.Checkpoint
	notes
}

// load returns the checkpoint to resume, or nil if the run is yet to start. It takes
// the checkpoint's flags for those that are not given.
func load(f *flags) (*saved, error) {
	c, err := md.Load(f.checkpoint)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Lstat(f.out); process.Any(err == nil && f.out != none) {
			return nil, cli.WrongCall("%s exists but its checkpoint %s does not, so it cannot be resumed: name the checkpoint with --checkpoint, or start a new run from its last frame with --input, under another name", f.out, f.checkpoint)
		}
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s := &saved{Checkpoint: c}
	if err := json.Unmarshal(c.Notes, &s.notes); err != nil || s.Run == "" {
		return nil, fmt.Errorf("%s was not written by weft-md: --input can start a new run from its atoms", f.checkpoint)
	}
	// The same input under another name, as from another folder, is no contradiction.
	sameInput := process.Any(f.has("input") && s.Input != "" && f.names(f.input, s.Input))
	if sameInput {
		delete(f.given, "input")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Flags)) {
		if f.has(name) && (name != "input" || !sameInput) {
			continue
		}
		for _, value := range s.Flags[name] {
			if value != none && slices.ContainsFunc(f.outputs(), func(o file) bool { return o.flag == name }) {
				value = f.besideCheckpoint(value)
			}
			if err := f.set.Set(name, value); err != nil {
				return nil, fmt.Errorf("%s: %w", f.checkpoint, err)
			}
		}
	}
	if !f.has("reproducible") {
		f.machine.Reproducible = slices.Contains(c.Parameters, md.Parameter{Name: "reproducible", Value: "true"})
	}
	if f.steps < c.Step {
		return nil, cli.WrongCall("%s is at step %d, beyond --steps %d, which is the step to reach", f.checkpoint, c.Step, f.steps)
	}
	return s, nil
}

// resume goes on with the simulation, unless the flags contradict it.
func (s *saved) resume(setup *setup) (*md.Simulation, error) {
	var sim *md.Simulation
	err := md.Compare(s.Settings, setup.parameters())
	if err == nil {
		sim, err = s.Resume(setup.config)
	}
	if c, ok := errors.AsType[*md.Contradiction](err); ok {
		return nil, cli.WrongCall("cannot resume: %s has %s %s, and the flags give %s. To go on under other settings, start a new run with --input %[1]s",
			setup.flags.checkpoint, c.Name, c.Stored, c.Given)
	}
	return sim, err
}

// keptFlags returns the flags as a checkpoint holds them.
func (f *flags) keptFlags() map[string][]string {
	given := maps.Clone(f.given)
	for _, o := range f.outputs() {
		if *o.path != "" && *o.path != none && o.flag != "checkpoint" {
			given[o.flag] = []string{f.fromCheckpoint(*o.path)}
		}
	}
	return given
}

// fromCheckpoint names a file from the folder that the checkpoint is truly in, so
// that the run can be moved, and resumed from anywhere and through any link.
func (f *flags) fromCheckpoint(path string) string {
	relative, err := filepath.Rel(filepath.Dir(absolute(f.checkpoint)), absolute(path))
	if err != nil {
		return absolute(path)
	}
	if relative == none {
		return "./" + none
	}
	return relative
}

// besideCheckpoint undoes fromCheckpoint.
func (f *flags) besideCheckpoint(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(unlinked(f.checkpoint)), name)
}

// names reports whether a path is the file that a checkpoint knows by this name.
func (f *flags) names(path, name string) bool {
	return absolute(path) == absolute(f.besideCheckpoint(name))
}

// owns reports whether the file that a flag names is for this run to go on with. The
// trajectory and the text files that have frames are then checked by their content.
func (s *saved) owns(f *flags, o file) bool {
	return s != nil && (o.flag == "out" || o.flag == "checkpoint" || s.Bytes[o.flag] > 0 ||
		slices.ContainsFunc(s.Flags[o.flag], func(name string) bool { return f.names(*o.path, name) }))
}

// checkStream refuses a text file that is not as the run left it.
func (s *saved) checkStream(f *flags, o file) error {
	if s == nil || s.Bytes[o.flag] == 0 {
		return nil
	}
	sum, err := ending(*o.path, s.Bytes[o.flag])
	if err != nil {
		return fmt.Errorf("cannot resume: %w: name the run's file with --%s", err, o.flag)
	}
	if sum != s.Endings[o.flag] {
		return fmt.Errorf("cannot resume: %s does not hold the frames of the run in %s: name the run's file with --%s, or start a new run with --input %[2]s", *o.path, f.checkpoint, o.flag)
	}
	return nil
}
