package cell

import (
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/simd"
)

// The list is a sequence of rows. A row is its offset, the position of the next
// row, its own cluster, and the other clusters near it.
const rowHeader = 2

// forceKernel writes the sum of the forces over a range of the list.
type forceKernel struct {
	tile
	cutoff2 expr.Expr
	// push is -U'(r)/r. potential is U(r), or nil to leave out energy and virial.
	push, potential *radial

	b                     *simd.Builder
	lowerer               *expr.Lowerer
	coords, forces, ranks simd.Buffer
	energy, virial        simd.Var[simd.Vec]
}

func (k *forceKernel) write(b *simd.Builder) {
	k.b, k.lowerer = b, expr.NewLowerer(b, k.t)
	k.coords, k.forces, k.ranks = b.Buffer(), b.Buffer(), b.Buffer()
	list, sums := b.Buffer(), b.Buffer()
	at, end := simd.NewVar(b.IntParam()), simd.NewVar(b.IntParam())
	k.energy, k.virial = simd.NewVar(b.Const(simd.F64, 0)), simd.NewVar(b.Const(simd.F64, 0))
	b.While(at, end, func() {
		row, next := list.At(at.Get(), 4).LoadUint32(), list.At(at.Get(), 4).Plus(4).LoadUint32()
		k.row(row, list, at.Get().Plus(rowHeader), next)
		at.Set(next)
	})
	if k.potential != nil {
		sums.Start().Store(k.energy.Get())
		sums.Start().Plus(b.Target().Bytes()).Store(k.virial.Get())
	}
}

func (k *forceKernel) row(row simd.Int, list simd.Buffer, start, end simd.Int) {
	b := k.b
	cutoff2 := k.lowerer.Lower(k.cutoff2, nil)[0]
	x := k.tile.row(b, k.coords, row)
	var force [3]simd.Var[simd.Vec]
	for c := range force {
		force[c] = simd.NewVar(b.Const(k.t, 0))
	}
	// In the row's first tile, a limit of zero leaves out the pairs that another
	// lane counts.
	var limits []simd.Var[simd.Vec]
	for part := range k.parts {
		later, _ := k.own(b, k.ranks, row, part)
		limits = append(limits, simd.NewVar(later.Keep(cutoff2)))
	}
	b.For(start, end, k.unroll, func(at simd.Int) {
		var clusters []simd.Int
		for i := range k.unroll {
			clusters = append(clusters, list.At(at, 4).Plus(4*i).LoadUint32())
		}
		b.Interleave(k.unroll*k.parts, func(i int) {
			limit := cutoff2
			if i < k.parts {
				limit = limits[i].Get()
			}
			k.pairs(x, &force, clusters[i/k.parts], i%k.parts, cutoff2, limit)
		})
		for _, limit := range limits {
			limit.Set(cutoff2)
		}
	})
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

// pairs adds the forces of one vector of pairs to both of their ends.
func (k *forceKernel) pairs(x [3]simd.Vec, force *[3]simd.Var[simd.Vec], cluster simd.Int, part int, cutoff2, limit simd.Vec) {
	d := k.separation(k.coords, x, cluster, part)
	r2 := norm2(d)
	inside := r2.Less(limit)
	push := k.push.lower(k.lowerer, r2, cutoff2, inside)
	if k.potential != nil {
		k.accumulate(k.energy, k.potential.lower(k.lowerer, r2, cutoff2, inside))
		k.accumulate(k.virial, push.Mul(r2))
	}
	for c := range d {
		f, place := push.Mul(d[c]), k.force(k.forces, cluster, c, part)
		force[c].Set(force[c].Get().Sub(f))
		place.Store(f.Add(place.Load(k.t)))
	}
}

// accumulate adds x to a sum in float64.
func (k *forceKernel) accumulate(sum simd.Var[simd.Vec], x simd.Vec) {
	wide := x.Convert(simd.F64)
	if k.t == simd.F32 {
		wide = wide.Add(x.Permute(func(lane int) int { return lane ^ k.lanes/2 }).Convert(simd.F64))
	}
	sum.Set(sum.Get().Add(wide))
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
