package cell

import (
	"slices"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/simd"
)

// sendCoords sends coordinates to their ghosts. Those of this rank's own periodic
// images are then in place, and receiveCoords waits for the others.
func (p *Pair) sendCoords() {
	s := p.store
	ghosts := p.coords.Data[p.bytes(s.Slots):]
	for _, r := range p.exports {
		if r.start == r.end {
			continue
		}
		to := p.outgoing.Data[:p.bytes(r.end-r.start)]
		if r.peer == s.comm.Rank() {
			to = ghosts[p.bytes(ownRoute(p.imports, r.peer).start):]
		}
		sweep(p.calls.pack.Buffers(to, p.coords.Data, p.exportedBy(r), p.shifts), r.end-r.start)
		if r.peer != s.comm.Rank() {
			comms.Send(s.comm, r.peer, haloForward, to)
		}
	}
	p.awaiting = true
}

func (p *Pair) receiveCoords() {
	s := p.store
	for _, r := range p.imports {
		if p.awaiting && r.start < r.end && r.peer != s.comm.Rank() {
			copy(p.coords.Data[p.bytes(s.Slots+r.start):], comms.Receive[byte](s.comm, r.peer, haloForward))
		}
	}
	p.awaiting = false
}

// foldGhosts sums the forces on the ghosts of other ranks and sends them home, or
// sums those on this rank's own images.
func (p *Pair) foldGhosts(remote bool) {
	s := p.store
	for _, r := range p.imports {
		if forces := p.ghostForces.Data[3*r.start : 3*r.end]; r.start < r.end && remote == (r.peer != s.comm.Rank()) {
			sweep(p.calls.fold.Buffers(simd.Bytes(forces), p.sums.Data[p.bytes(s.Slots+r.start)*p.rows:]), r.end-r.start)
			if remote {
				comms.Send(s.comm, r.peer, haloReverse, forces)
			}
		}
	}
}

// receiveForces adds the forces on ghosts to their owners' field.
func (p *Pair) receiveForces(field *Field) {
	s := p.store
	for _, r := range p.exports {
		var from []float64
		switch {
		case r.start == r.end:
		case r.peer == s.comm.Rank():
			from = p.ghostForces.Data[3*ownRoute(p.imports, r.peer).start:]
		default:
			from = comms.Receive[float64](s.comm, r.peer, haloReverse)
		}
		sweep(p.calls.unpack.Buffers(field.Bytes(), simd.Bytes(from), p.exportedBy(r)), r.end-r.start)
	}
}

func ownRoute(routes []route, rank int) route {
	return routes[slices.IndexFunc(routes, func(r route) bool { return r.peer == rank })]
}

func (p *Pair) exportedBy(r route) []byte {
	return simd.Bytes(p.exported[r.start/cluster*2 : r.end/cluster*2])
}

// eachExported writes a loop over a range of exported slots. It calls body for
// each cluster, with its lane in the block and the address of its two words.
func eachExported(b *simd.Builder, exported simd.Buffer, body func(block simd.Int, lane int, words simd.Address)) {
	const bytesPerSlot = 2 * 4 / cluster
	b.For(b.IntParam(), b.IntParam(), Block, func(block simd.Int) {
		for lane := 0; lane < Block; lane += cluster {
			body(block, lane, exported.At(block, bytesPerSlot).Plus(lane*bytesPerSlot))
		}
	})
}

// pack copies exported clusters' coordinates, shifted.
func (g *tile) pack(b *simd.Builder) {
	to, coords, exported, shifts := b.Buffer(), b.Buffer(), b.Buffer(), b.Buffer()
	eachExported(b, exported, func(block simd.Int, lane int, words simd.Address) {
		from, shift := coords.At(words.LoadUint32(), 1), shifts.At(words.Plus(4).LoadUint32(), 1)
		for c := range 3 {
			by := shift.Plus(c*g.size).LoadRepeat(g.t, 1)
			for at := 0; at < cluster; at += g.width {
				x := from.Plus((c*Block+at)*g.size).LoadRepeat(g.t, g.width)
				component(to, g.t, 3, block, c, lane+at).StoreFirst(x.Add(by), g.width)
			}
		}
	})
}

// unpack adds returned forces to the exported clusters in a field.
func (g *tile) unpack(b *simd.Builder) {
	field, from, exported := b.Buffer(), b.Buffer(), b.Buffer()
	width := min(cluster, b.Target().Lanes(simd.F64))
	eachExported(b, exported, func(block simd.Int, lane int, words simd.Address) {
		to := field.At(words.LoadUint32(), 8/g.size)
		for c := range 3 {
			for at := 0; at < cluster; at += width {
				place := to.Plus((c*Block + at) * 8)
				f := component(from, simd.F64, 3, block, c, lane+at).LoadRepeat(simd.F64, width)
				place.StoreFirst(f.Add(place.LoadRepeat(simd.F64, width)), width)
			}
		}
	})
}
