package lattice

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice/internal/cell"
	"github.com/weft-hpc/weft/simd"
)

// MaxParticles bounds the size of a set.
const MaxParticles = math.MaxInt32

// particlesPerRank is the fewest particles that repay a rank's messages.
const particlesPerRank = 400

// Particles is a set of points in a box, dealt to ranks by position.
// The particles keep the numbers 0 to Len()-1, however they are moved and
// sorted in memory.
type Particles struct {
	box     Box
	options Options
	layout  *cell.Layout
	world   *comms.World
	kernels *cell.Kernels

	profiler *profiler
	// shares has the first particle that each process gave, and then the count.
	shares []int

	stores          []*cell.Store // by rank; nil for those of other processes
	fields          map[*expr.Symbol]*ParticleField
	position, image *ParticleField
	stencils        []*PairStencil
}

// NewParticles returns particles at the given positions, which may lie outside
// the box on a periodic axis. image, which may be nil, gives the edges that each has already
// travelled. Under MPI each process gives a share of the particles, from anywhere
// in the box, and they are numbered in the order of the processes. Call Close
// when done. A [*LostError] counts within the share.
func NewParticles(box Box, position [][3]float64, image [][3]int32, options Options) (*Particles, error) {
	if err := box.Check(); err != nil {
		return nil, err
	}
	shares := []int{0}
	for i, share := range process.Gather([]int64{int64(len(position))}) {
		shares = append(shares, shares[i]+int(share[0]))
	}
	count := shares[len(shares)-1]
	if process.Any(count > MaxParticles || image != nil && len(image) != len(position)) {
		return nil, fmt.Errorf("%d positions and %d images: give equally many, up to %d in all", len(position), len(image), MaxParticles)
	}
	options, err := options.resolveIn(box, count/particlesPerRank)
	if err != nil {
		return nil, err
	}
	options.Threads = min(options.Threads, options.Decomposition.Size()/process.Count())
	world, err := comms.NewJob(options.Decomposition.Size(), options.Threads)
	if err != nil {
		return nil, err
	}
	p := &Particles{
		box: box, shares: shares, options: options,
		layout:  cell.NewLayout(cell.Box(box), options.Decomposition, options.Reproducible),
		world:   world,
		kernels: cell.NewKernels(options.Target, options.compiler()),
		stores:  make([]*cell.Store, options.Decomposition.Size()),
		fields:  map[*expr.Symbol]*ParticleField{},
	}
	p.position, p.image = p.register("position", expr.Vector(3), cell.Position), p.register("image", expr.Vector(3), cell.Image)
	if p.profiler, err = newProfiler(world, options); err == nil {
		err = p.deal(position, image)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// deal gives each particle to its owner. Under MPI it leaves that to the first
// sort, which moves the domains' faces beforehand.
func (p *Particles) deal(position [][3]float64, image [][3]int32) error {
	first, end := p.world.Local()
	number, _ := p.Share()
	each := func(visit func(rank int, record []float64)) error {
		record := make([]float64, 7)
		for i, x := range position {
			for axis := range x {
				record[axis] = cell.Round(x[axis], p.layout.Quantum)
			}
			clear(record[3:])
			if record[6] = float64(number + i); image != nil {
				record[3], record[4], record[5] = float64(image[i][0]), float64(image[i][1]), float64(image[i][2])
			}
			if !p.layout.Wrap(record[:3], record[3:6]) {
				return &LostError{Particle: i, Distance: math.Hypot(math.Hypot(x[0], x[1]), x[2]), Escaped: p.layout.Escaped(record) >= 0}
			}
			if process.Count() == 1 {
				visit(p.layout.Owner(record), record)
			} else {
				visit(first+i*(end-first)/len(position), record)
			}
		}
		return nil
	}
	counts := make([]int, len(p.stores))
	if err := process.Agree(each(func(rank int, _ []float64) { counts[rank]++ })); err != nil {
		return err
	}
	if err := p.world.Run(func(c *comms.Comm) (err error) {
		p.stores[c.Rank()], err = cell.NewStore(c, p.layout, p.kernels, counts[c.Rank()])
		if err == nil {
			p.stores[c.Rank()].Clock = p.profiler.clocks[c.Rank()]
		}
		return err
	}); err != nil {
		return err
	}
	return each(func(rank int, record []float64) { p.stores[rank].Add(record) })
}

// LostError reports a particle whose position is not finite, or that has moved
// further than allowed.
type LostError = cell.LostError

// Close gives back the memory and the goroutines of the particles, their fields
// and their stencils, none of which may be used again.
func (p *Particles) Close() {
	p.world.Close()
	for _, s := range p.stores {
		if s != nil {
			s.Free()
		}
	}
	for _, s := range p.stencils {
		s.free()
	}
}

// Len returns the number of particles.
func (p *Particles) Len() int { return p.shares[len(p.shares)-1] }

// Share returns the numbers of the particles that this process gave: all of them,
// unless it runs under MPI. [ParticleField.Fill], [ParticleField.Read] and
// [Particles.Locate] call their functions for just these, wherever they now are.
func (p *Particles) Share() (first, end int) {
	return p.shares[process.Index()], p.shares[process.Index()+1]
}

// local returns the stores of this process.
func (p *Particles) local() []*cell.Store {
	first, end := process.Share(len(p.stores))
	return p.stores[first:end]
}

// Box returns the box.
func (p *Particles) Box() Box { return p.box }

// Options returns the options in force, with the defaults filled in.
func (p *Particles) Options() Options { return p.options }

// Kernels returns the kernels compiled for these particles so far.
func (p *Particles) Kernels() []*asm.Kernel { return slices.Clone(p.kernels.All) }

// Position returns the field of positions. A particle may stray a little out of
// the box before a stencil wraps it; [Particles.Locate] gives exact places.
func (p *Particles) Position() *ParticleField { return p.position }

// wrap returns the positions between Lo and Hi, and the edges travelled.
func (p *Particles) wrap() (x expr.Tensor, turns [3]expr.Tensor) {
	x = p.position.Tensor()
	for axis := 2; axis >= 0; axis-- {
		if edge := p.edge(axis); !p.layout.Open[axis] {
			n := expr.Floor(expr.Div(expr.Sub(expr.Component(x, axis), expr.NewParam(p.layout.Lo[axis])), expr.Component(edge, axis)))
			x, turns[axis] = expr.Sub(x, expr.Mul(n, edge)), expr.Add(n, expr.Component(p.image, axis))
		}
	}
	return x, turns
}

func (p *Particles) edge(axis int) expr.Tensor {
	edge := p.layout.Edge(axis)
	return expr.NewValue(expr.Vector(3), edge[:]...).Tensor()
}

// Wrapped returns the periodic image of each position that lies between the box's
// Lo and Hi, whatever its tilt.
func (p *Particles) Wrapped() expr.Tensor {
	x, _ := p.wrap()
	return x
}

// Unwrapped returns the positions as if no particle had ever been wrapped.
func (p *Particles) Unwrapped() expr.Tensor {
	x, turns := p.wrap()
	for axis, n := range turns {
		x = expr.Add(x, expr.Mul(n, p.edge(axis)))
	}
	return x
}

// Move returns the line that adds a step to the positions. With
// [Options.Reproducible] it rounds the step so that the sum is exact, and the
// result then does not depend on when a particle is wrapped into the box.
func (p *Particles) Move(step expr.Expr) Line {
	if p.options.Reproducible {
		step = rounded(step, expr.Const(cell.Rounder(simd.F64, p.layout.Quantum)))
	}
	return Assign(p.position, expr.Add(p.position, step))
}

// Imbalance returns how far the busiest rank's work lay above the mean, as a
// fraction, when the cells were last sorted. Work is counted in listed pairs. The
// domains' faces move to keep it low.
func (p *Particles) Imbalance() float64 { return p.local()[0].Imbalance }

// Locate calls visit for each particle with its position in the box and the
// edges that it has travelled. Ranks call it concurrently.
func (p *Particles) Locate(visit func(particle int, x [3]float64, image [3]int32)) {
	p.visit(6, func(s *cell.Store, slot int, value []float64) {
		s.Fields[cell.Position].Get(slot, value)
		s.Fields[cell.Image].Get(slot, value[3:])
	}, func(particle int, value []float64) {
		p.layout.Wrap(value[:3], value[3:])
		p.layout.Lean(value[:3], value[3:])
		visit(particle, [3]float64(value), [3]int32{int32(value[3]), int32(value[4]), int32(value[5])})
	}, nil)
}

// must runs a task that returns no error.
func (p *Particles) must(task func(*comms.Comm) error) {
	if err := p.world.Run(task); err != nil {
		panic(process.Lost(err))
	}
}
