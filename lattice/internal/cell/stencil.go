package cell

import (
	"fmt"
	"math"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/simd"
)

// Settings describes a pair stencil.
type Settings struct {
	Potential expr.Expr
	Distance  *expr.Symbol
	// Cutoff is where the potential ends. The list reaches Skin further.
	Cutoff, Skin float64
	// MaxMove is the longest move that a particle may make at once.
	MaxMove float64
	// Type is the precision of the pair terms.
	Type simd.Type
	// Force is above the force of most pairs, for a reproducible stencil.
	Force float64
}

// Stencil is a compiled pair stencil, which all ranks share.
type Stencil struct {
	Settings
	tile
	// radius is that of the list, and reach that of the search by cells. Each
	// has a margin for rounding.
	radius, reach float64
	steps         [][3]int
	// A reproducible stencil has the quantum of its coordinates, and its first limits.
	quantum float64
	limits  limits

	track, pack, unpack, search, fold *asm.Kernel
	// force and arguments are without and with energy and virial.
	force     [2]*asm.Kernel
	arguments [2]*expr.Arguments
}

// singleSpan is the widest box, in cutoffs, in which float32 coordinates
// still resolve a few millionths of the cutoff.
const singleSpan = 256

// Stencil compiles a pair stencil for so many particles. It takes float64 in
// place of float32 where the box is too wide for that.
func (k *Kernels) Stencil(l *Layout, particles int, settings Settings) (*Stencil, error) {
	var span, extent float64
	for axis := range 3 {
		span, extent = max(span, l.period(axis)), max(extent, math.Abs(l.Lo[axis]), math.Abs(l.Hi[axis]))
	}
	if span > singleSpan*settings.Cutoff {
		settings.Type = simd.F64
	}
	st := &Stencil{Settings: settings, tile: newTile(k.Target, settings.Type), radius: settings.Cutoff + settings.Skin}
	if st.t == simd.F32 {
		st.radius += 0x1p-20 * (span + st.radius)
	}
	st.radius += 0x1p-48 * (extent + st.radius)
	st.reach = st.radius + 0x1p-20*(l.period(2)+st.radius)
	if l.Quantum != 0 {
		st.quantum = max(l.Quantum, 0x1p-52*powerAbove(span+2*st.radius))
		if st.t == simd.F32 {
			st.quantum = max(l.Quantum, 0x1p-24*powerAbove(span+2*st.radius))
		}
		st.limits = limits{powerAbove(st.Force), powerAbove(st.Force * st.Cutoff)}
		// Each period in reach may be off by half a quantum.
		slip := st.quantum * (4 + st.radius/min(l.period(0), l.period(1), l.period(2)))
		st.radius, st.reach = st.radius+slip, st.reach+2*slip
	}
	var ok bool
	if st.steps, ok = halfShell(l, st.reach); !ok {
		return nil, fmt.Errorf("the cutoff %g reaches too many domains and periodic images for the decomposition %v (the limit is %d over all ranks): use fewer ranks, a shorter cutoff or a larger box",
			st.Cutoff, l.Grid, MaxImages)
	}
	if err := st.afford(l, particles); err != nil {
		return nil, err
	}

	suffix := map[simd.Type]string{simd.F32: "32", simd.F64: "64"}[st.t]
	st.track = k.compile("track"+suffix, func(b *simd.Builder) { st.tile.track(b, st.exact()) })
	st.pack = k.compile("haloPack"+suffix, st.tile.pack)
	st.unpack = k.compile("haloUnpack"+suffix, st.tile.unpack)
	st.search = k.compile("search"+suffix, st.tile.search)
	st.fold = k.compile("fold"+suffix, st.tile.fold)
	r, cutoff := st.Distance, expr.NewParam(st.Cutoff)
	push := newRadial(expr.Neg(expr.Div(expr.Derivative(st.Potential, r), r)), r, cutoff)
	potential := newRadial(st.Potential, r, cutoff)
	for i, name := range []string{"pairForce", "pairEnergy"} {
		f := forceKernel{tile: st.tile, cutoff2: expr.Mul(cutoff, cutoff), push: &push, exact: st.exact()}
		if i == 1 {
			f.potential = &potential
		}
		st.force[i] = k.compile(name+suffix, f.write)
		st.arguments[i] = f.lowerer.Arguments
	}
	return st, nil
}

func (st *Stencil) exact() bool { return st.quantum != 0 }

// Floats returns the arguments of [Pair.Apply].
func (st *Stencil) Floats(measure bool) []float64 { return st.arguments[index(measure)].Floats() }

func index(measure bool) int {
	if measure {
		return 1
	}
	return 0
}
