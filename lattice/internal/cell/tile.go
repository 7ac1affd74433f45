package cell

import "github.com/weft-hpc/weft/simd"

// tile is the pairs that one entry of the list stands for: a row of a few
// particles of one cluster against all of another. It is one vector, or two
// where a vector has two lanes. Lane 4*a+b pairs particle a of the row with
// particle b of the cluster.
//
// Coordinates are interleaved like a field, in the tile's precision. A cluster
// or a row is named by the byte offset of its first x. Forces gather in lanes
// laid out the same way but rows times as wide, so one offset finds both.
type tile struct {
	t     simd.Type
	size  int // of an element
	lanes int
	rows  int // particles in a row
	parts int // vectors in a tile
	width int // particles of a cluster in one vector
	// unroll is how many tiles the force kernel works on at once. The list has
	// a multiple of it for each row.
	unroll int
}

func newTile(target simd.Target, t simd.Type) tile {
	lanes := target.Lanes(t)
	g := tile{t: t, size: t.Size(), lanes: lanes, width: min(cluster, lanes)}
	g.rows, g.parts = lanes/g.width, cluster/g.width
	g.unroll = max(1, target.Registers()/16/g.parts)
	return g
}

// name returns the offset of a cluster.
func (g *tile) name(c int) uint32 { return uint32(offset(c*cluster, 3) * g.size) }

// bytes returns the size of the coordinates of so many slots.
func (g *tile) bytes(slots int) int { return 3 * slots * g.size }

// row loads a row's coordinates. It pulls empty slots halfway in, so that they
// are far from other empty slots too.
func (g *tile) row(b *simd.Builder, coords simd.Buffer, row simd.Int) (x [3]simd.Vec) {
	for c := range x {
		x[c] = coords.At(row, 1).Plus(c*Block*g.size).LoadRepeat(g.t, g.rows).Permute(func(lane int) int { return lane / g.width })
	}
	x[0] = x[0].Min(b.Const(g.t, far/2))
	return x
}

// separation returns the vectors from a row to a part of a cluster.
func (g *tile) separation(coords simd.Buffer, row [3]simd.Vec, cluster simd.Int, part int) (d [3]simd.Vec) {
	for c := range d {
		d[c] = coords.At(cluster, 1).Plus((c*Block+part*g.width)*g.size).LoadRepeat(g.t, g.width).Sub(row[c])
	}
	return d
}

// force returns the address of the lanes of a part of a cluster.
func (g *tile) force(lanes simd.Buffer, cluster simd.Int, c, part int) simd.Address {
	return lanes.At(cluster, g.rows).Plus((c*Block*g.rows + part*g.width) * g.size)
}

// ranks returns the numbers 0 to 3, which the kernels need as a buffer.
func (g *tile) ranks() []byte { return simd.Fill(make([]byte, cluster*g.size), g.t, 0, 1, 2, 3) }

// own returns, for the tile of a row with its own cluster, the lanes that pair
// a particle with a later one, and those that pair it with itself.
func (g *tile) own(b *simd.Builder, ranks simd.Buffer, row simd.Int, part int) (later, same simd.Mask) {
	ahead := make([]float64, g.lanes)
	for lane := range ahead {
		ahead[lane] = float64(part*g.width + lane%g.width - lane/g.width)
	}
	first := ranks.At(row.And(b.Int(cluster*g.size-1)), 1).LoadRepeat(g.t, 1)
	return first.Less(b.Const(g.t, ahead...)), first.Equal(b.Const(g.t, ahead...))
}
