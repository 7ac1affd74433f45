package cell

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/simd"
)

// Settings describes a pair stencil.
type Settings struct {
	Potential expr.Expr
	Distance  *expr.Symbol
	// Cutoff is where the potential ends for the pair of types that reaches
	// furthest. The pruned list reaches at least Skin further.
	Cutoff, Skin float64
	// Cutoffs, if not nil, is where it ends for each pair of types.
	Cutoffs [][]float64
	Types   Types
	// MaxMove is the longest move that a particle may make at once.
	MaxMove float64
	// Scale is the true length of a unit of position. All lengths above are true ones.
	Scale *expr.Param
	// Type is the precision of the pair terms.
	Type simd.Type
	// Force is above the force of most pairs, for a reproducible stencil.
	Force float64
}

// Stencil is a compiled pair stencil, which all ranks share.
type Stencil struct {
	Settings
	tile
	kernels   *Kernels
	layout    *Layout
	particles int

	// These lengths are in units of position. The list holds the pairs within covered.
	// radius is that of its test, and reach that of the search by cells: each has a
	// margin for rounding. pitch is the size of a cluster, as far as it is known.
	cutoff, covered, radius, reach, pitch float64
	// A reproducible stencil has the quantum of its coordinates, and its first limits.
	quantum float64
	limits  limits
	// plans counts the times that the lengths were chosen.
	plans int

	// push is -U'(r)/r. The cutoffs are squared: that of a pair, and the longest.
	push, potential   radial
	cutoff2, longest2 expr.Expr
	table             table

	track, pack, unpack, search, prune, fold, counter *asm.Kernel
	forceKernels                                      [levels]*asm.Kernel
	arguments                                         [levels]*expr.Arguments
}

// singleSpan is the widest box, in cutoffs, in which float32 coordinates
// still resolve a few millionths of the cutoff.
const singleSpan = 256

// Stencil compiles a pair stencil for so many particles. It takes float64 in
// place of float32 where the box is too wide for that.
func (k *Kernels) Stencil(l *Layout, particles int, settings Settings) (*Stencil, error) {
	if l.span() > singleSpan*settings.Cutoff {
		settings.Type = simd.F64
	}
	st := &Stencil{Settings: settings, tile: newTile(k.Target, settings.Type), kernels: k, layout: l, particles: particles,
		limits: limits{powerAbove(settings.Force), powerAbove(settings.Force * settings.Cutoff)}}
	scale := expr.Expr(st.Scale)
	if st.Scale == nil {
		st.Scale, scale = expr.NewParam(1), expr.Const(1)
	}
	st.pitch = liquidPitch * st.Skin / st.Scale.Value
	if err := st.Plan(); err != nil {
		return nil, err
	}
	st.formulate(scale)
	st.track = st.compile("track", func(b *simd.Builder) { st.tile.track(b, st.exact()) })
	st.pack = st.compile("haloPack", st.tile.pack)
	st.unpack = st.compile("haloUnpack", st.tile.unpack)
	st.search = st.compile("search", st.tile.search)
	st.prune = st.compile("prune", st.tile.prune)
	st.fold = st.compile("fold", st.tile.fold)
	st.Floats(ForcesOnly)
	return st, nil
}

func (st *Stencil) compile(name string, write func(*simd.Builder)) *asm.Kernel {
	return st.kernels.compile(fmt.Sprint(name, 8*st.size), write)
}

// formulate writes the functions of the force kernel, in units of position.
func (st *Stencil) formulate(scale expr.Expr) {
	r, longest := st.Distance, expr.Div(expr.NewParam(st.Cutoff), scale)
	st.longest2 = expr.Mul(longest, longest)
	st.cutoff2 = st.longest2
	if slices.ContainsFunc(st.Cutoffs, func(row []float64) bool { return slices.Min(row) < st.Cutoff }) {
		own := expr.NewParam(0)
		st.Types.Values[own], st.cutoff2 = st.Cutoffs, expr.Pow(expr.Div(own, scale), 2)
	}
	u := expr.Substitute(st.Potential, r, expr.Mul(scale, r))
	st.push = newRadial(expr.Neg(expr.Div(expr.Derivative(u, r), expr.Mul(scale, r))), r, longest)
	st.potential = newRadial(u, r, longest)
	rest := st.table.init(st.Types, st.tile, st.kernels.Target, expr.VectorOf(st.cutoff2, st.push.formula, st.potential.formula))
	st.cutoff2, st.push.formula, st.potential.formula = expr.Component(rest, 0), expr.Component(rest, 1), expr.Component(rest, 2)
}

// span returns the longest edge of the brick.
func (l *Layout) span() float64 { return max(l.period(0), l.period(1), l.period(2)) }

// grain returns the quantum of a reproducible stencil's coordinates, or zero. It
// depends on the present scale and not on when the list was planned.
func (st *Stencil) grain() float64 {
	l, bits := st.layout, 52
	if l.Quantum == 0 {
		return 0
	}
	if st.t == simd.F32 {
		bits = 24
	}
	return max(l.Quantum, math.Ldexp(powerAbove(l.span()+2*(st.Cutoff/st.Scale.Value+st.skin(math.Inf(1), comms.Cartesian{1, 1, 1}))), -bits))
}

// liquidPitch is about the size of a liquid's clusters, in its usual skins.
const liquidPitch = 10

// skin returns how far beyond the cutoff the list should reach. That costs little
// until it nears the size of a cluster, or brings many more ghosts to a small domain.
func (st *Stencil) skin(pitch float64, grid comms.Cartesian) float64 {
	l, skin := st.layout, min(pitch/2, 1.5*st.Cutoff/st.Scale.Value)
	for axis, ranks := range grid {
		if axis < 2 || !l.Flat {
			skin = min(skin, l.period(axis)/float64(ranks)/16)
		}
	}
	return max(skin, 2.5*st.Skin/st.Scale.Value)
}

// prunedSkin returns the same for the pruned list.
func (st *Stencil) prunedSkin() float64 {
	return max(st.Skin/st.Scale.Value, (st.covered-st.cutoff)/5)
}

// Fits takes in the present scale and what a rank knows of the clusters' size, and
// reports whether the list's radius still suits them. If not, Plan must follow.
func (p *Pair) Fits() bool {
	st := p.Stencil
	st.cutoff, st.pitch = st.Cutoff/st.Scale.Value, cmp.Or(p.meanPitch, st.pitch)
	ratio := (st.covered - st.cutoff) / st.skin(st.pitch, st.layout.Grid)
	return ratio > 0.75 && ratio < 1.33 && st.quantum == st.grain()
}

// Plan chooses the list's radius for the present scale.
func (st *Stencil) Plan() error {
	l, scale := st.layout, st.Scale.Value
	if !(scale > 1/Limit && scale < Limit) {
		return fmt.Errorf("the box has been scaled by %g, which is out of range: give the barostat a pressure that the particles can hold, or a longer damping time", scale)
	}
	st.plans++
	st.cutoff, st.covered, st.quantum = st.Cutoff/scale, st.Cutoff/scale+st.skin(st.pitch, l.Grid), st.grain()
	if st.radius = st.covered; st.t == simd.F32 {
		st.radius += 0x1p-20 * (l.span() + st.radius)
	}
	st.radius += 0x1p-48 * (l.extent() + st.radius)
	st.reach = st.radius + 0x1p-20*(l.period(l.axes()[2])+st.radius)
	// Each edge in reach may be off by half a quantum.
	slip := st.quantum * (4 + (st.radius+math.Abs(l.Tilt[0])+math.Abs(l.Tilt[1])+math.Abs(l.Tilt[2]))/min(l.period(0), l.period(1), l.period(2)))
	st.radius, st.reach = st.radius+slip, st.reach+2*slip
	links, ok := l.links(st.reach)
	if !ok {
		return fmt.Errorf("the cutoff %g reaches too many domains and periodic images for the decomposition %v (the limit is %d over all ranks): use fewer ranks, a shorter cutoff or a larger box",
			st.Cutoff, l.Grid, MaxImages)
	}
	return st.afford(l, st.particles, links)
}

func (st *Stencil) exact() bool { return st.quantum != 0 }

// Floats returns the arguments of [Pair.Apply], and compiles the level's kernel if
// it is the first to need it.
func (st *Stencil) Floats(level Level) []float64 {
	if st.forceKernels[level] == nil {
		k := forceKernel{Stencil: st, level: level}
		st.forceKernels[level] = st.compile([...]string{"pairForce", "pairVirial", "pairEnergy"}[level], k.write)
		st.arguments[level] = k.lowerer.Arguments
	}
	st.table.update()
	return st.arguments[level].Floats()
}
