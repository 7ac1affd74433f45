package cell

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/simd"
)

// column is the clusters above one cell of the xy plane, in order of z. They
// end where the next column's begin. Here x, y and z are those of [Box.axes], so in
// a flat box the columns lie in the sheet.
type column struct {
	x, y  int32
	first int32
}

// plane is the columns that hold particles, sorted by x and then y, and closed
// by one that holds none. Empty space costs nothing. Coordinates are relative
// to the centre of the domain.
type plane struct {
	origin, width [2]float64
	columns       []column
}

// span returns the extent on axis 0 or 1 of the cells with that index.
func (p *plane) span(axis int, index int32) (lo, hi float64) {
	lo = p.origin[axis] + float64(index)*p.width[axis]
	return lo, lo + p.width[axis]
}

// sorter is the result of sort, and its scratch space.
type sorter struct {
	plane
	// bottom and top bound each cluster in z, and rise along a column.
	bottom, top []float32
	// pitch is the width of column at which clusters are as tall as wide.
	pitch float64

	keys   *asm.Call
	gather map[int]*asm.Call
	spare  map[int]*Field
	items  [2]simd.Array[uint64]
	order  simd.Array[uint32] // the old slot of each new one
	counts [maxPasses][1 << maxDigit]uint32
}

const (
	// layers is how many bins in z there are to a column's width. Within a bin
	// particles are in no order.
	layers = 16
	// mantissa is how many bits of a whole number a float64 shows in its own,
	// once 2^mantissa is added.
	mantissa  = 52
	maxDigit  = 11
	maxPasses = (mantissa + maxDigit - 1) / maxDigit
)

// bins cuts a domain into cells. A cell's key is its three indices in bit fields.
type bins struct {
	count [3]float64
	bits  [3]int
}

// newBins returns cells of about the given pitch, or larger ones if their keys,
// and one more for empty slots, would not fit the given bits.
func newBins(d *Domain, pitch float64, room int) bins {
	for ; ; pitch *= 1.25 {
		var g bins
		for axis, per := range [3]float64{1, 1, layers} {
			if g.count[axis] = max(1, math.Round(d.size()[axis]/pitch*per)); axis == 1 && d.layout.Flat {
				g.count[axis] = 1
			}
			_, g.bits[axis] = math.Frexp(g.count[axis] - 1)
		}
		if g.bits[0]+g.bits[1]+g.bits[2] < room && max(g.bits[0], g.bits[1]) < 31 {
			return g
		}
	}
}

func (g *bins) vacant() uint64 { return uint64(g.count[0]) << (g.bits[1] + g.bits[2]) }

// cellKeys writes each slot's key, plus 2^mantissa, as a float64.
func cellKeys(b *simd.Builder) {
	position, keys := b.Buffer(), b.Buffer()
	start, end := b.IntParam(), b.IntParam()
	lo, perLength, last, weight := params(b, simd.F64), params(b, simd.F64), params(b, simd.F64), params(b, simd.F64)
	vacant := b.Param(simd.F64)
	eachVector(b, start, end, func(block simd.Int, lane int) {
		key := b.Const(simd.F64, 1<<mantissa)
		var x [3]simd.Vec
		for c := range x {
			x[c] = component(position, simd.F64, 3, block, c, lane).Load(simd.F64)
			key = x[c].Sub(lo[c]).Mul(perLength[c]).Floor().Min(last[c]).FMA(weight[c], key)
		}
		component(keys, simd.F64, 1, block, 0, lane).Store(occupied(b, x[0]).Select(key, vacant))
	})
}

// gather sets slot i of a field to slot order[i] of another.
func gather(b *simd.Builder, components int) {
	to, from, order := b.Buffer(), b.Buffer(), b.Buffer()
	start, end := b.IntParam(), b.IntParam()
	b.For(start, end, Block, func(block simd.Int) {
		for lane := range Block {
			source := order.At(block, 4).Plus(4 * lane).LoadUint32()
			if components > 1 {
				source = source.Add(source.And(b.Int(-Block)).Times(components - 1))
			}
			for c := range components {
				component(to, simd.F64, components, block, c, lane).StoreInt64(from.At(source, 8).Plus(8 * Block * c).LoadInt64())
			}
		}
	})
}

// sort orders the particles, which must lie in the domain, by column and height.
// It pads each column to whole clusters and ends the store with an empty block.
// The field skip is left undefined. Columns are no narrower than least.
func (s *Store) sort(skip *Field, least float64) error {
	side := func(volume float64) float64 {
		if s.layout.Flat {
			return math.Sqrt(volume / s.edge(2))
		}
		return math.Cbrt(volume)
	}
	even := side(cluster * s.edge(0) * s.edge(1) * s.edge(2) / float64(max(1, s.count)))
	if !s.sorted {
		s.pitch = max(least, even)
	}
	// Where particles crowd into part of the domain, the pitch follows the
	// density that they see rather than the mean one.
	for again := true; again; {
		density, err := s.arrange()
		if err != nil {
			return err
		}
		want := max(least, min(even, side(cluster/(0.8*density))))
		again, s.pitch = want < 0.7*s.pitch, min(want, 1.1*s.pitch)
	}
	slots := len(s.order.Data)
	for _, f := range s.Fields {
		if f == skip {
			if err := f.Resize(slots * f.Components); err != nil {
				return err
			}
			continue
		}
		spare := s.spare[f.Components]
		if err := spare.Resize(slots * f.Components); err != nil {
			return err
		}
		sweep(s.gather[f.Components].Buffers(spare.Bytes(), f.Bytes(), s.order.Bytes()), slots)
		*f, *spare = *spare, *f
	}
	s.Slots, s.next, s.vacant = slots, slots, slots-1
	s.sorted = true
	return nil
}

// sweep runs a kernel whose integer arguments are a range of slots.
func sweep(call *asm.Call, slots int) {
	for start := 0; start < slots; start += stretch {
		call.Ints(start, min(start+stretch, slots)).Run()
	}
}

// arrange finds the order, the columns and the clusters' bounds at the present
// pitch. It returns the density around a particle, averaged over particles.
func (s *Store) arrange() (float64, error) {
	slotBits := bits.Len(uint(s.Slots))
	g := newBins(&s.Domain, s.pitch, min(mantissa, 64-slotBits))
	for i := range s.items {
		if err := s.items[i].Resize(s.Slots); err != nil {
			return 0, err
		}
	}
	// The order of the axes is its own inverse.
	count, weight := upright(&s.layout.Box, g.count), upright(&s.layout.Box, [3]float64{math.Ldexp(1, g.bits[1]+g.bits[2]), math.Ldexp(1, g.bits[2]), 1})
	sweep(s.keys.Buffers(s.Fields[Position].Bytes(), s.items[0].Bytes()).Floats(
		s.lo[0], s.lo[1], s.lo[2],
		count[0]/s.edge(0), count[1]/s.edge(1), count[2]/s.edge(2),
		count[0]-1, count[1]-1, count[2]-1,
		weight[0], weight[1], weight[2],
		1<<mantissa+float64(g.vacant())), s.Slots)
	items := s.radixSort(bits.Len64(g.vacant()), slotBits)
	if vacant := g.vacant() << slotBits; items[s.count] < vacant || s.count > 0 && items[s.count-1] >= vacant {
		return 0, fmt.Errorf("a particle's x coordinate is %g, which is out of range", far)
	}
	return s.cut(items[:s.count], &g, slotBits)
}

// radixSort turns the keys in items[0] into key<<slotBits | slot, and returns
// them sorted.
func (s *Store) radixSort(keyBits, slotBits int) []uint64 {
	passes := (keyBits + maxDigit - 1) / maxDigit
	digit := (keyBits + passes - 1) / passes
	from, to := s.items[0].Data, s.items[1].Data
	const all = 1<<maxDigit - 1 // masks that spare the bounds checks
	mask := uint64(1)<<digit - 1
	counts := s.counts[:passes]
	clear(counts)
	for slot, key := range from {
		key &= 1<<mantissa - 1
		from[slot] = key<<(slotBits&63) | uint64(slot)
		for p := range counts {
			counts[p][key&mask&all]++
			key >>= digit & 63
		}
	}
	for p := range counts {
		next, total, shift := &counts[p], uint32(0), (slotBits+p*digit)&63
		for d, n := range next[:mask+1] {
			next[d], total = total, total+n
		}
		for _, item := range from {
			d := item >> shift & mask & all
			to[next[d]] = item
			next[d]++
		}
		from, to = to, from
	}
	return from
}

// cut divides sorted items into columns and clusters.
func (s *Store) cut(items []uint64, g *bins, slotBits int) (density float64, err error) {
	size := s.size()
	for axis := range s.width {
		s.origin[axis], s.width[axis] = -size[axis]/2, size[axis]/g.count[axis]
	}
	// At worst each column has one particle. Untouched room costs nothing.
	if err := s.order.Resize(len(items) + (cluster-1)*int(min(float64(len(items)), g.count[0]*g.count[1])) + 2*Block); err != nil {
		return 0, err
	}
	floor, height := -size[2]/2, size[2]/g.count[2]
	slotMask, binMask, columnShift := uint64(1)<<slotBits-1, uint64(1)<<g.bits[2]-1, (slotBits+g.bits[2])&63
	order, columns, bottom, top := s.order.Data[:0], s.columns[:0], s.bottom[:0], s.top[:0]
	vacant := uint32(s.vacant)
	for len(items) > 0 {
		key := items[0] >> columnShift
		columns = append(columns, column{int32(key >> g.bits[1]), int32(key & (1<<g.bits[1] - 1)), int32(len(bottom))})
		previous := math.Inf(-1)
		for len(items) > 0 && items[0]>>columnShift == key {
			n := min(cluster, len(items))
			for items[n-1]>>columnShift != key {
				n--
			}
			if n == cluster {
				order = append(order, uint32(items[0]&slotMask), uint32(items[1]&slotMask), uint32(items[2]&slotMask), uint32(items[3]&slotMask))
			} else {
				order = append(order, vacant, vacant, vacant, vacant)
				for i, item := range items[:n] {
					order[len(order)-cluster+i] = uint32(item & slotMask)
				}
			}
			lo, hi := float64(int64(items[0]>>(slotBits&63)&binMask)), float64(int64(items[n-1]>>(slotBits&63)&binMask+1))
			bottom, top = append(bottom, float32(floor+lo*height)), append(top, float32(floor+hi*height))
			density += float64(n*(cluster+n-1)) / (hi - previous)
			previous, items = lo, items[n:]
		}
	}
	s.columns, s.bottom, s.top = append(columns, column{math.MaxInt32, 0, int32(len(bottom))}), bottom, top
	for end := (len(order)+Block-1)&^(Block-1) + Block; len(order) < end; {
		order = append(order, vacant)
	}
	s.order.Data = order
	return density / (float64(max(1, s.count)) * s.width[0] * s.width[1] * height), nil
}
