package cell

import (
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/simd"
)

// The list is a sequence of rows. A row is its offset, the position of the next
// row, its own cluster, and the other clusters near it.
const rowHeader = 2

// Level is how much a pair stencil sums, besides the forces.
type Level uint8

// The levels.
const (
	ForcesOnly Level = iota
	VirialOnly
	All
	levels
)

// The sums over pairs. From Tensor on they are the virial's xx, yy, zz, xy, xz and yz.
const (
	Energy = iota
	Virial
	Tensor
	pairSums = Tensor + 6
)

func (l Level) has(sum int) bool { return l == All || l == VirialOnly && sum == Virial }

// forceKernel writes the sum of the forces over a range of the list.
type forceKernel struct {
	*Stencil
	level Level

	b                     *simd.Builder
	lowerer               *expr.Lowerer
	coords, forces, ranks simd.Buffer
	lookup                lookup
	limit                 simd.Vec // the longest cutoff, squared
	// sums are each in two parts if exact. If not, the virials of a row gather in
	// its own precision first.
	sums    [pairSums][2]simd.Var[simd.Vec]
	rowSums [pairSums]simd.Var[simd.Vec]
	// If exact, rounders are for the quanta of the force, of the energy's two parts
	// and of a virial's, and largest has the square of the largest push and energy.
	rounders [5]simd.Vec
	largest  [2]simd.Var[simd.Vec]
}

// The kernel's results are vectors of float64: two for each sum, and then largest.
// If exact, it first reads the rounders from the start of the same buffer.
const (
	largestResult = 2 * pairSums
	forceResults  = largestResult + 2
)

func (k *forceKernel) write(b *simd.Builder) {
	k.b, k.lowerer = b, expr.NewLowerer(b, k.t)
	k.limit = k.lowerer.LowerReal(k.longest2, nil)
	k.coords, k.forces, k.ranks = b.Buffer(), b.Buffer(), b.Buffer()
	list, results := b.Buffer(), b.Buffer()
	k.lookup = lookup{table: &k.table, b: b, classes: b.Buffer(), values: b.Buffer()}
	at, end := simd.NewVar(b.IntParam()), simd.NewVar(b.IntParam())
	var ahead [streams]simd.Int
	for i := range ahead {
		ahead[i] = b.IntParam()
	}
	for i := range k.sums {
		k.sums[i] = [2]simd.Var[simd.Vec]{simd.NewVar(b.Const(simd.F64, 0)), simd.NewVar(b.Const(simd.F64, 0))}
	}
	for i := range k.largest {
		k.largest[i] = simd.NewVar(b.Const(k.t, 0))
	}
	for i := range k.rounders {
		k.rounders[i] = results.Start().Plus(8*i).LoadRepeat(simd.F64, 1)
	}
	if k.t == simd.F32 {
		k.rounders[0] = k.rounders[0].Convert(k.t).Permute(func(int) int { return 0 })
	}
	b.While(at, end, func() {
		row, next := list.At(at.Get(), 4).LoadUint32(), list.At(at.Get(), 4).Plus(4).LoadUint32()
		k.prefetch(row, ahead)
		k.row(row, list, at.Get().Plus(rowHeader), next)
		at.Set(next)
	})
	result := func(i int) simd.Address { return results.Start().Plus(i * b.Target().Bytes()) }
	for i, sum := range k.sums {
		for part := 0; k.level != ForcesOnly && part < 2; part++ {
			result(2*i + part).Store(sum[part].Get())
		}
	}
	for i := 0; k.exact() && i < 2; i++ {
		halves := k.widen(k.largest[i].Get())
		result(largestResult + i).Store(halves[0].Max(halves[len(halves)-1]))
	}
}

// prefetch asks for a row's share of the clusters at some distances from it.
func (k *forceKernel) prefetch(row simd.Int, ahead [streams]simd.Int) {
	for _, distance := range ahead {
		at := row.Add(distance)
		for c := range 3 {
			k.force(k.forces, at, c, 0).Prefetch()
		}
		for line := 0; line < k.bytes(Block); line += 64 {
			if k.coords.At(at, 1).Plus(line).Prefetch(); k.table.used() {
				k.lookup.classes.At(at, 1).Plus(line).Prefetch()
			}
		}
	}
}

// pairs is one vector of pairs, halfway through the kernel.
type pairs struct {
	d [3]simd.Vec
	distance
}

func (p *pairs) values() []*simd.Vec { return []*simd.Vec{&p.d[0], &p.d[1], &p.d[2], &p.r2, &p.ratio} }

// row writes the loop over a row's tiles. The chain from a load to a store is
// longer than a processor looks ahead, so the loop is pipelined: an iteration
// takes new tiles as far as the division, and finishes those of the last one.
func (k *forceKernel) row(row simd.Int, list simd.Buffer, start, end simd.Int) {
	b, vectors := k.b, k.unroll*k.parts
	x := k.tile.row(b, k.coords, row)
	var force [3]simd.Var[simd.Vec]
	for c := range force {
		force[c] = simd.NewVar(b.Const(k.t, 0))
	}
	for i := range k.rowSums {
		k.rowSums[i] = simd.NewVar(b.Const(k.t, 0))
	}
	k.lookup.row(row)
	entry := func(at simd.Int, i int) simd.Int { return list.At(at, 4).Plus(4 * i).LoadUint32() }
	begin := func(at simd.Int) (values []simd.Vec) {
		b.Interleave(vectors, func(i int) {
			other := entry(at, i/k.parts)
			p := pairs{d: k.separation(k.coords, x, other, i%k.parts)}
			r2, coefficient := norm2(p.d), k.lookup.tile(other, i%k.parts)
			inside := r2.Less(k.lowerer.LowerReal(k.cutoff2, func(_ expr.Read, c int) simd.Vec { return coefficient(c) }))
			if at == start && i < k.parts { // the row's own cluster: count each pair once
				later, _ := k.own(b, k.ranks, row, i)
				inside = inside.And(later)
			}
			p.distance = newDistance(r2, k.limit, inside)
			for _, v := range p.values() {
				values = append(values, *v)
			}
		})
		return values
	}
	var begun []simd.Var[simd.Vec]
	for _, v := range begin(start) {
		begun = append(begun, simd.NewVar(v))
	}
	finish := func(next simd.Int) {
		rest := begun
		b.Interleave(vectors, func(i int) {
			var p pairs
			for _, v := range p.values() {
				*v, rest = rest[0].Get(), rest[1:]
			}
			k.apply(&p, &force, entry(next, i/k.parts-k.unroll), i%k.parts)
		})
	}
	b.For(start.Plus(k.unroll), end, k.unroll, func(at simd.Int) {
		values := begin(at)
		finish(at)
		for i, v := range values {
			begun[i].Set(v)
		}
	})
	finish(end)
	for i, sum := range k.rowSums {
		if i != Energy && k.level.has(i) && !k.exact() {
			k.accumulate(i, sum.Get())
		}
	}

	// Each particle's total goes to the lane that pairs it with itself.
	own := row.And(b.Int(-cluster * k.size))
	for c := range force {
		total := force[c].Get()
		for step := 1; step < k.width; step *= 2 {
			total = total.Add(total.Permute(func(lane int) int { return lane ^ step }))
		}
		for part := range k.parts {
			_, same := k.own(b, k.ranks, row, part)
			place := k.force(k.forces, own, c, part)
			place.Store(same.Keep(total).Add(place.Load(k.t)))
		}
	}
}

// apply adds the forces of one vector of pairs to both of their ends.
func (k *forceKernel) apply(p *pairs, force *[3]simd.Var[simd.Vec], cluster simd.Int, part int) {
	coefficient := k.lookup.tile(cluster, part)
	push := k.push.lower(k.lowerer, p.distance, k.limit, coefficient)
	if k.level.has(Energy) {
		energy := k.potential.lower(k.lowerer, p.distance, k.limit, coefficient)
		k.watch(k.largest[1], energy)
		k.accumulate(Energy, energy)
	}
	k.addVirial(Virial, push, p.r2)
	for i, axes := range [...][2]int{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}} {
		k.addVirial(Tensor+i, push.Mul(p.d[axes[0]]), p.d[axes[1]])
	}
	k.watch(k.largest[0], push)
	for c, d := range p.d {
		place := k.force(k.forces, cluster, c, part)
		if k.exact() {
			f := push.FMA(d, k.rounders[0]).Sub(k.rounders[0])
			force[c].Set(force[c].Get().Sub(f))
			place.Store(f.Add(place.Load(k.t)))
		} else {
			force[c].Set(push.FNMA(d, force[c].Get()))
			place.Store(push.FMA(d, place.Load(k.t)))
		}
	}
}

// watch keeps the largest square. Unless the kernel is exact, nothing reads it.
func (k *forceKernel) watch(largest simd.Var[simd.Vec], x simd.Vec) {
	largest.Set(x.Mul(x).Max(largest.Get()))
}

// widen returns all of x's lanes in float64.
func (k *forceKernel) widen(x simd.Vec) []simd.Vec {
	if k.t == simd.F64 {
		return []simd.Vec{x}
	}
	return []simd.Vec{x.Convert(simd.F64), x.Permute(func(lane int) int { return lane ^ k.lanes/2 }).Convert(simd.F64)}
}

// addVirial adds x times y to a sum, if the kernel has it.
func (k *forceKernel) addVirial(sum int, x, y simd.Vec) {
	switch {
	case !k.level.has(sum):
	case k.exact():
		k.accumulate(sum, x.Mul(y))
	default:
		k.rowSums[sum].Set(x.FMA(y, k.rowSums[sum].Get()))
	}
}

// accumulate adds x to a sum in float64.
func (k *forceKernel) accumulate(i int, x simd.Vec) {
	sum := k.sums[i]
	for _, rest := range k.widen(x) {
		if !k.exact() {
			sum[0].Set(sum[0].Get().Add(rest))
			continue
		}
		for part, rounder := range k.rounders[1+2*min(i, Virial):][:2] {
			rounded := rest.Add(rounder).Sub(rounder)
			sum[part].Set(sum[part].Get().Add(rounded))
			rest = rest.Sub(rounded)
		}
	}
}

// fold sums the lanes of a range of slots into a field, and clears them.
func (g *tile) fold(b *simd.Builder) {
	field, lanes := b.Buffer(), b.Buffer()
	start, end := b.IntParam(), b.IntParam()
	wide := b.Target().Lanes(simd.F64)
	width := min(cluster, wide)
	b.For(start, end, Block, func(block simd.Int) {
		all := lanes.At(block.Times(3*g.rows), g.size)
		for c := range 3 {
			for lane := 0; lane < Block; lane += width {
				from := all.Plus(((c*Block+lane&^(cluster-1))*g.rows + lane%cluster) * g.size)
				sum := from.LoadRepeat(g.t, wide).Convert(simd.F64)
				for at := max(cluster, wide); at < cluster*g.rows; at += max(cluster, wide) {
					sum = sum.Add(from.Plus(at*g.size).LoadRepeat(g.t, wide).Convert(simd.F64))
				}
				if wide > cluster {
					sum = sum.Add(sum.Permute(func(lane int) int { return lane ^ cluster }))
				}
				component(field, simd.F64, 3, block, c, lane).StoreFirst(sum, width)
			}
		}
		for at := 0; at < g.bytes(Block)*g.rows; at += b.Target().Bytes() {
			all.Plus(at).Store(b.Const(g.t, 0))
		}
	})
}
