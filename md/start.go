package md

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

// bytesPerAtom is the least memory that a simulation and its state take.
const bytesPerAtom = 300

// newState returns this process's share of so many atoms of mass 1, numbered from 1,
// in a box from the origin of the given proportions. Two of those make it flat.
// place gives an atom's position in the units of the proportions.
func newState(atoms, density float64, shape []float64, place func(atom int) [3]float64) (*State, error) {
	if !(atoms >= 1 && atoms <= lattice.MaxParticles) {
		return nil, fmt.Errorf("that is %.3g atoms: a run takes from 1 to %d", atoms, lattice.MaxParticles)
	}
	if !positive(density) {
		return nil, fmt.Errorf("the density is %g: it must be positive", density)
	}
	if err := process.Agree(simd.CheckMemory(atoms * bytesPerAtom / float64(process.Count()))); err != nil {
		return nil, fmt.Errorf("%.0f atoms: %w", atoms, err)
	}
	first, end := process.Share(int(atoms))
	s := &State{ID: make([]int64, end-first), Position: make([][3]float64, end-first), Mass: []float64{1}}
	unit := math.Cbrt(atoms / floats.Prod(shape) / density)
	if len(shape) == 2 {
		unit = math.Sqrt(atoms / floats.Prod(shape) / density)
		s.Box = lattice.Box{Lo: [3]float64{2: -0.5}, Hi: [3]float64{2: 0.5}, Open: [3]bool{2: true}, Flat: true}
	}
	floats.ScaleTo(s.Box.Hi[:len(shape)], unit, shape)
	for i := range s.ID {
		x := place(first + i)
		s.ID[i], s.Position[i] = int64(first+i+1), [3]float64{unit * x[0], unit * x[1], unit * x[2]}
	}
	return s, nil
}

// crystal repeats a unit cell of the given proportions. Its basis is in fractions.
func crystal(cells []int, density float64, cell []float64, basis [][3]float64) (*State, error) {
	atoms, shape := float64(len(basis)), slices.Clone(cell)
	for axis, n := range cells {
		atoms, shape[axis] = atoms*float64(max(0, n)), shape[axis]*float64(n)
	}
	return newState(atoms, density, shape, func(atom int) (x [3]float64) {
		index, site := atom/len(basis), &basis[atom%len(basis)]
		for axis, n := range slices.Backward(cells) {
			x[axis], index = cell[axis]*(float64(index%n)+site[axis]), index/n
		}
		return x
	})
}

// FCC returns atoms of mass 1 at rest on a face-centred cubic crystal, with so
// many unit cells of four atoms on each axis. Like Hexagonal and Scattered, under
// MPI it returns this process's share.
func FCC(cells [3]int, density float64) (*State, error) {
	return crystal(cells[:], density, []float64{1, 1, 1}, [][3]float64{{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}})
}

// Hexagonal returns a flat crystal, whose cells have two atoms and are √3 times as
// long in y as in x.
func Hexagonal(cells [2]int, density float64) (*State, error) {
	return crystal(cells[:], density, []float64{1, math.Sqrt(3)}, [][3]float64{{0, 0, 0}, {0.5, 0.5, 0}})
}

// Scattered returns atoms at independent random places in a cube, or in a square if
// flat. They overlap, so [Minimize] must come before any dynamics.
func Scattered(atoms int, density float64, flat bool, seed uint64) (*State, error) {
	shape, stream := []float64{1, 1, 1}, streams(seed, forPositions)
	if flat {
		shape = shape[:2]
	}
	return newState(float64(atoms), density, shape, func(atom int) (x [3]float64) {
		rng := stream(uint64(atom))
		for axis := range shape {
			x[axis] = rng.Float64()
		}
		return x
	})
}

// The uses of one seed.
const (
	forVelocities uint64 = iota << 62
	forPositions
	forTypes
)

// streams returns a function that gives the random numbers of one atom.
func streams(seed, use uint64) func(key uint64) *rand.Rand {
	source := new(rand.PCG)
	rng := rand.New(source)
	return func(key uint64) *rand.Rand {
		source.Seed(key^use, seed)
		source.Seed(source.Uint64(), source.Uint64()) // close keys give unrelated streams
		return rng
	}
}

// Pad adds empty space at both ends of an axis, which makes a slab of a bulk. It first
// wraps the atoms along that axis, and forgets their images.
func (s *State) Pad(axis int, gap float64) error {
	if s.Box.Tilt != [3]float64{} || axis >= s.Box.Dimensions() {
		return fmt.Errorf("the box cannot be padded in %c: it must have that axis, and no tilt", "xyz"[axis])
	}
	lo, length := s.Box.Lo[axis], s.Box.Edges()[axis]
	for i := 0; !s.Box.Open[axis] && i < len(s.Position); i++ {
		s.Position[i][axis] -= length * math.Floor((s.Position[i][axis]-lo)/length)
	}
	s.Box.Lo[axis], s.Box.Hi[axis], s.Image = lo-gap, s.Box.Hi[axis]+gap, nil
	return nil
}

// Blend gives the atoms types at random, in the given proportions as nearly as
// whole numbers can, and gives each type the mass 1. The result does not depend on
// how processes share the atoms.
func (s *State) Blend(proportions []float64, seed uint64) error {
	if len(proportions) == 0 || !(floats.Min(proportions) >= 0 && positive(floats.Sum(proportions))) {
		return fmt.Errorf("the proportions are %v: none may be negative, and some must be positive", proportions)
	}
	var first, atoms uint64
	for i, share := range process.Gather([]int64{int64(len(s.ID))}) {
		if atoms += uint64(share[0]); i < process.Index() {
			first = atoms
		}
	}
	ends := floats.CumSum(make([]float64, len(proportions)), proportions)
	for t, sum := range ends {
		ends[t] = math.Round(sum / ends[len(ends)-1] * float64(atoms))
	}
	// A Feistel network permutes the numbers below a power of four. Applied until the
	// result is an atom's, it permutes the atoms.
	half, stream := (bits.Len64(atoms)+1)/2, streams(seed, forTypes)
	s.Type, s.Mass, s.Names = make([]int32, len(s.ID)), slices.Repeat([]float64{1}, len(proportions)), nil
	for i := range s.Type {
		place := first + uint64(i)
		for again := true; again; again = place >= atoms {
			for round := range uint64(4) {
				low := place & (1<<half - 1)
				place = low<<half | (place>>half^stream(low<<2|round).Uint64())&(1<<half-1)
			}
		}
		s.Type[i] = int32(1 + sort.SearchFloat64s(ends, float64(place+1)))
	}
	return nil
}

// Thermalize draws velocities from Maxwell's distribution, takes out the total
// momentum, and scales them to exactly the given temperature. The result depends
// on the seed and the ids, and not on how processes share the atoms. Every atom's
// type must have a mass.
func (s *State) Thermalize(temperature float64, units Units, seed uint64) {
	// The draws are so coarse, and their squares so split, that these sums are exact.
	// After the two parts of the squares, each type has its count and its three sums.
	sums, d := make([]float64, 2+4*len(s.Mass)), s.Box.Dimensions()
	s.Velocity = make([][3]float64, len(s.ID))
	stream := streams(seed, forVelocities)
	for i, id := range s.ID {
		rng, own := stream(uint64(id)), sums[4*s.typeOf(i)-2:]
		for c := range d {
			v := math.RoundToEven(rng.NormFloat64()*0x1p18) * 0x1p-18
			high := math.RoundToEven(v*v*0x1p14) * 0x1p-14
			s.Velocity[i][c], own[1+c], sums[0], sums[1] = v, own[1+c]+v, sums[0]+high, sums[1]+(v*v-high)
		}
		own[0]++
	}
	process.Reduce(sums, comms.Sum)
	var count, mass float64
	momentum := make([]float64, 3)
	for t, m := range s.Mass {
		own := sums[2+4*t:][:4]
		count, mass = count+own[0], mass+m*own[0]
		floats.AddScaled(momentum, math.Sqrt(m), own[1:])
	}
	u, scale := unitSystems[units], 0.0
	if count > 1 {
		scale = math.Sqrt(float64(d) * (count - 1) * u.boltzmann * temperature / (u.energy * (sums[0] + sums[1] - floats.Dot(momentum, momentum)/mass)))
	}
	for i := range s.Velocity {
		root := math.Sqrt(s.Mass[s.typeOf(i)-1])
		for c, p := range momentum {
			s.Velocity[i][c] = (s.Velocity[i][c]/root - p/mass) * scale
		}
	}
}
