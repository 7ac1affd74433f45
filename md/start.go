package md

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md/datafile"
	"github.com/weft-hpc/weft/simd"
)

// bytesPerAtom is the least memory that a simulation and its state take.
const bytesPerAtom = 300

// FCC returns atoms of mass 1 at rest on a face-centred cubic crystal, with so
// many unit cells of four atoms on each axis.
func FCC(cells [3]int, density float64) (*State, error) {
	atoms := 4 * float64(cells[0]) * float64(cells[1]) * float64(cells[2])
	if slices.Min(cells[:]) < 1 || atoms > lattice.MaxParticles {
		return nil, fmt.Errorf("%dx%dx%d cells hold %.3g atoms: a run takes from 1 to %d", cells[0], cells[1], cells[2], atoms, lattice.MaxParticles)
	}
	if !positive(density) {
		return nil, fmt.Errorf("the density is %g: it must be positive", density)
	}
	if err := simd.CheckMemory(atoms * bytesPerAtom); err != nil {
		return nil, fmt.Errorf("%.0f atoms: %w", atoms, err)
	}
	a := math.Cbrt(4 / density)
	s := &State{ID: make([]int64, 0, int(atoms)), Position: make([][3]float64, 0, int(atoms)), Mass: 1}
	for axis, n := range cells {
		s.Box.Hi[axis] = a * float64(n)
	}
	for x := range cells[0] {
		for y := range cells[1] {
			for z := range cells[2] {
				for _, site := range [4][3]float64{{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}} {
					s.ID = append(s.ID, int64(len(s.ID)+1))
					s.Position = append(s.Position, [3]float64{a * (float64(x) + site[0]), a * (float64(y) + site[1]), a * (float64(z) + site[2])})
				}
			}
		}
	}
	return s, nil
}

// Thermalize draws velocities from Maxwell's distribution, takes out the total
// momentum, and scales them to exactly the given temperature.
func (s *State) Thermalize(temperature float64, units Units, seed uint64) {
	n := len(s.Position)
	s.Velocity = make([][3]float64, n)
	if n < 2 {
		return
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	var mean [3]float64
	for i := range s.Velocity {
		for c := range mean {
			s.Velocity[i][c] = rng.NormFloat64()
			mean[c] += s.Velocity[i][c] / float64(n)
		}
	}
	squares := 0.0
	for i := range s.Velocity {
		for c := range mean {
			s.Velocity[i][c] -= mean[c]
			squares += s.Velocity[i][c] * s.Velocity[i][c]
		}
	}
	u := unitSystems[units]
	scale := math.Sqrt(freedom(n) * u.boltzmann * temperature / (u.energy * s.Mass * squares))
	for i := range s.Velocity {
		for c := range mean {
			s.Velocity[i][c] *= scale
		}
	}
}

// freedom returns the degrees of freedom of n atoms whose momentum is fixed.
func freedom(n int) float64 { return float64(3*n - 3) }

func positive(x float64) bool { return x > 0 && finite(x) }

// FromDataFile returns the atoms of a LAMMPS data file, sharing its slices. Mass
// is zero if the file has none. It refuses a tilted box and atoms of several
// types.
func FromDataFile(f *datafile.File) (*State, error) {
	if f.Tilt != [3]float64{} {
		return nil, fmt.Errorf("the box is triclinic (xy xz yz = %g %g %g), and only orthogonal boxes are supported", f.Tilt[0], f.Tilt[1], f.Tilt[2])
	}
	if i := slices.IndexFunc(f.Type, func(t int32) bool { return t != f.Type[0] }); i >= 0 {
		return nil, fmt.Errorf("atom %d has type %d and atom %d has type %d, and only one type in a run is supported", f.ID[0], f.Type[0], f.ID[i], f.Type[i])
	}
	s := &State{Box: lattice.Box{Lo: f.Lo, Hi: f.Hi}, ID: f.ID, Position: f.Position, Image: f.Image, Velocity: f.Velocity}
	if f.Mass != nil {
		s.Mass = f.Mass[f.Type[0]-1]
	}
	return s, nil
}

// DataFile returns the state as a LAMMPS data file, sharing its slices.
func (s *State) DataFile(units Units) *datafile.File {
	return &datafile.File{Units: units.String(), Lo: s.Box.Lo, Hi: s.Box.Hi, Types: 1, Mass: []float64{s.Mass},
		ID: s.ID, Type: slices.Repeat([]int32{1}, len(s.ID)), Position: s.Position, Image: s.Image, Velocity: s.Velocity}
}
