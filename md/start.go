package md

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md/snapshot"
	"github.com/weft-hpc/weft/simd"
)

// bytesPerAtom is the least memory that a simulation and its state take.
const bytesPerAtom = 300

// FCC returns atoms of mass 1 at rest on a face-centred cubic crystal, with so
// many unit cells of four atoms on each axis. Under MPI it returns this
// process's share.
func FCC(cells [3]int, density float64) (*State, error) {
	atoms := 4 * float64(cells[0]) * float64(cells[1]) * float64(cells[2])
	if slices.Min(cells[:]) < 1 || atoms > lattice.MaxParticles {
		return nil, fmt.Errorf("%dx%dx%d cells hold %.3g atoms: a run takes from 1 to %d", cells[0], cells[1], cells[2], atoms, lattice.MaxParticles)
	}
	if !positive(density) {
		return nil, fmt.Errorf("the density is %g: it must be positive", density)
	}
	if err := process.Agree(simd.CheckMemory(atoms * bytesPerAtom / float64(process.Count()))); err != nil {
		return nil, fmt.Errorf("%.0f atoms: %w", atoms, err)
	}
	a := math.Cbrt(4 / density)
	first, end := process.Share(int(atoms))
	s := &State{ID: make([]int64, end-first), Position: make([][3]float64, end-first), Mass: 1}
	for axis, n := range cells {
		s.Box.Hi[axis] = a * float64(n)
	}
	basis := [4][3]float64{{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}
	for i := range s.ID {
		cell, site := (first+i)/4, &basis[(first+i)%4]
		for axis := 2; axis >= 0; axis-- {
			s.Position[i][axis], cell = a*(float64(cell%cells[axis])+site[axis]), cell/cells[axis]
		}
		s.ID[i] = int64(first + i + 1)
	}
	return s, nil
}

// Thermalize draws velocities from Maxwell's distribution, takes out the total
// momentum, and scales them to exactly the given temperature. The result depends
// on the seed and the ids, and not on how processes share the atoms.
func (s *State) Thermalize(temperature float64, units Units, seed uint64) {
	// The draws are so coarse, and their squares so split, that these sums are exact.
	var sums [6]float64
	count, momentum, upper, lower := &sums[0], sums[1:4], &sums[4], &sums[5]
	s.Velocity = make([][3]float64, len(s.ID))
	source := new(rand.PCG)
	rng := rand.New(source)
	for i, id := range s.ID {
		source.Seed(uint64(id), seed)
		source.Seed(source.Uint64(), source.Uint64()) // close ids give unrelated streams
		for c := range momentum {
			v := math.RoundToEven(rng.NormFloat64()*0x1p18) * 0x1p-18
			high := math.RoundToEven(v*v*0x1p14) * 0x1p-14
			s.Velocity[i][c], momentum[c], *upper, *lower = v, momentum[c]+v, *upper+high, *lower+(v*v-high)
		}
		*count++
	}
	process.Reduce(sums[:], comms.Sum)
	squares := *upper + *lower
	for _, p := range momentum {
		squares -= p * p / *count
	}
	u, scale := unitSystems[units], 0.0
	if *count > 1 {
		scale = math.Sqrt(freedom(int(*count)) * u.boltzmann * temperature / (u.energy * s.Mass * squares))
	}
	for i := range s.Velocity {
		for c, p := range momentum {
			s.Velocity[i][c] = (s.Velocity[i][c] - p / *count) * scale
		}
	}
}

// freedom returns the degrees of freedom of n atoms whose momentum is fixed.
func freedom(n int) float64 { return float64(3*n - 3) }

func positive(x float64) bool { return x > 0 && finite(x) }

// FromDataFile returns the atoms of a LAMMPS data file, sharing its slices, and
// their type. Mass is zero if the file has none. It refuses a tilted box and atoms
// of several types. Under MPI each process passes its share.
func FromDataFile(f *snapshot.Snapshot) (s *State, species int32, err error) {
	if f.Tilt != [3]float64{} {
		return nil, 0, fmt.Errorf("the box is triclinic (xy xz yz = %g %g %g), and only orthogonal boxes are supported", f.Tilt[0], f.Tilt[1], f.Tilt[2])
	}
	var first []int64 // the id and the type of the first atom
	if len(f.ID) > 0 {
		first = []int64{f.ID[0], int64(f.Type[0])}
	}
	if first = slices.Concat(process.Gather(first)...); len(first) == 0 {
		return nil, 0, errors.New("there are no atoms")
	}
	species = int32(first[1])
	if i := slices.IndexFunc(f.Type, func(t int32) bool { return t != species }); i >= 0 {
		err = fmt.Errorf("atom %d has type %d and atom %d has type %d, and only one type in a run is supported", first[0], species, f.ID[i], f.Type[i])
	}
	if err := process.Agree(err); err != nil {
		return nil, 0, err
	}
	s = &State{Box: lattice.Box{Lo: f.Lo, Hi: f.Hi}, ID: f.ID, Position: f.Position, Image: f.Image, Velocity: f.Velocity}
	if f.Mass != nil {
		s.Mass = f.Mass[species-1]
	}
	return s, species, nil
}

// DataFile returns the state as a LAMMPS data file, sharing its slices.
func (s *State) DataFile(units Units) *snapshot.Snapshot {
	return &snapshot.Snapshot{Units: units.String(), Lo: s.Box.Lo, Hi: s.Box.Hi, Types: 1, Mass: []float64{s.Mass},
		ID: s.ID, Type: slices.Repeat([]int32{1}, len(s.ID)), Position: s.Position, Image: s.Image, Velocity: s.Velocity}
}
