package md

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md/checkpoint"
	"github.com/weft-hpc/weft/md/snapshot"
)

// Checkpoint is a simulation as it was saved. With [lattice.Options.Reproducible] it
// goes on with the same bits, on any decomposition.
type Checkpoint struct {
	header
	content *checkpoint.Content
}

// header is what a checkpoint holds besides the atoms. Its fields are the format.
type header struct {
	Step       int64
	Parameters []Parameter
	// Notes is what the program saved with it.
	Notes json.RawMessage `json:",omitempty"`

	// Units, PairStyle and Pairs are those of a [snapshot.Snapshot].
	Units, PairStyle string
	Pairs            []Pair
	// Box and the positions have not been multiplied by Scale.
	Box      lattice.Box
	Scale    float64
	Mass     []float64
	Names    []string
	Extended extended
}

// Save replaces the file's content by the whole simulation, and by notes of the
// program's own, which may be nil.
func (s *Simulation) Save(file *checkpoint.File, notes json.RawMessage) error {
	if s.failed != nil {
		return fmt.Errorf("a run that has failed cannot be saved: %w", s.failed)
	}
	a, n := &s.atoms, len(s.atoms.ID)
	style, pairs := s.pairStyle()
	text, err := json.Marshal(header{s.step, s.parameters, notes, s.config.Units.String(), style, pairs, a.Box, s.scale.Value, a.Mass, a.Names, s.extended})
	if err := process.Agree(err); err != nil {
		return err
	}
	c := &checkpoint.Content{Header: text, ID: a.ID, Type: a.allTypes(),
		Position: make([][3]float64, n), Image: make([][3]int32, n), Velocity: s.read(make([][3]float64, n), s.velocity)}
	if s.locate(c.Position, c.Image); s.displacement.origin != nil {
		c.Origin = s.read(make([][3]float64, n), s.displacement.origin)
	}
	return file.Save(c)
}

// Load reads a checkpoint. If there is none, the error matches [io/fs.ErrNotExist].
func Load(path string) (*Checkpoint, error) {
	content, err := checkpoint.Load(path)
	if err != nil {
		return nil, err
	}
	c := &Checkpoint{content: content}
	if err := json.Unmarshal(content.Header, &c.header); err != nil || !positive(c.Scale) {
		return nil, fmt.Errorf("%s is not the checkpoint of a simulation", path)
	}
	return c, nil
}

func (c *Checkpoint) unscaled() *State {
	return &State{Box: c.Box, Mass: c.Mass, Names: c.Names,
		ID: c.content.ID, Type: c.content.Type, Position: c.content.Position, Image: c.content.Image, Velocity: c.content.Velocity}
}

// Snapshot returns the atoms and their coefficients, from which a new simulation
// can start. It shares slices with the checkpoint.
func (c *Checkpoint) Snapshot() *snapshot.Snapshot {
	state := c.unscaled()
	if c.Scale != 1 {
		state.Box, state.Position = scaleBox(c.Box, c.Scale), slices.Clone(state.Position)
		scalePositions(state.Position, c.Box, c.Scale)
	}
	f := state.Snapshot(LJ)
	f.Units, f.Step, f.PairStyle, f.Pairs = c.Units, c.Step, c.PairStyle, c.Pairs
	return f
}

// Resume goes on with the simulation. Only config's Machine and Progress are free:
// any other setting that differs is a [*Contradiction].
func (c *Checkpoint) Resume(config Config) (*Simulation, error) {
	state := c.unscaled()
	s, err := newSimulation(state, config)
	if err != nil {
		return nil, err
	}
	if err := Compare(c.Parameters, s.parameters); err != nil {
		return nil, err
	}
	s.step, s.scale.Value, s.extended = c.Step, c.Scale, c.Extended
	if err := s.start(state); err != nil {
		return nil, err
	}
	if process.Any(c.content.Origin != nil) {
		if err := s.followFrom(c.content.Origin); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}
