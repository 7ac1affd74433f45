package cell

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/simd"
)

// MaxTypes bounds the types of particle, so that one fits a byte.
const MaxTypes = 256

// Types gives a stencil coefficients that depend on the types of a pair.
type Types struct {
	// Count is at least 1. With more, Field holds each particle's type.
	Count, Field int
	// Values has a symmetric matrix for some of the potential's parameters.
	Values map[*expr.Param][][]float64
}

// table holds whatever a force kernel would compute from the parameters that
// differ between pairs. Types that all of these treat alike are one class.
//
// For each class and coefficient it has the values with every class, in groups as
// wide as a tile. The kernel puts a row's groups in registers, and one shuffle
// picks a tile's values from a group.
type table struct {
	Types
	tile
	class   []int // of each type
	members []int // a type of each class
	groups  int

	params    []*expr.Param
	arguments *expr.Arguments // gives the coefficients
	count     int
	// data is for these values of the parameters that all pairs share.
	shared []*expr.Param
	seen   []float64
	data   []byte
	// marks has for each type what the kernel reads of a particle, like three
	// coordinates: its place in a group as a pattern, its class, and where that
	// starts in data. numbers has just the type.
	marks, numbers [][3]uint64
}

func (t *table) used() bool { return t.count > 0 }

// init returns the formulas with a symbol in place of the table's coefficients.
func (t *table) init(types Types, g tile, target simd.Target, formulas expr.Expr) expr.Tensor {
	*t = table{Types: types, tile: g}
	for param, values := range types.Values {
		param.Value = values[0][0]
		if slices.ContainsFunc(values, func(row []float64) bool { return slices.Min(row) != param.Value || slices.Max(row) != param.Value }) {
			t.params = append(t.params, param)
		}
	}
	for i := range types.Count {
		class := slices.IndexFunc(t.members, func(j int) bool {
			return !slices.ContainsFunc(t.params, func(p *expr.Param) bool { return !slices.Equal(types.Values[p][i], types.Values[p][j]) })
		})
		if class < 0 {
			class, t.members = len(t.members), append(t.members, i)
		}
		t.class = append(t.class, class)
	}
	rest, coefficients := expr.Separate(formulas, t.params...)
	t.arguments, t.count, t.groups = expr.NewArguments(coefficients...), len(coefficients), (len(t.members)+g.width-1)/g.width
	t.data = make([]byte, len(t.members)*t.stride())
	shared := map[*expr.Param]bool{}
	for _, c := range coefficients {
		for _, p := range expr.Params(c) {
			if p, ok := p.(*expr.Param); ok && !slices.Contains(t.params, p) {
				shared[p] = true
			}
		}
	}
	t.shared = slices.Collect(maps.Keys(shared))
	bits := func(element []byte) uint64 {
		return binary.LittleEndian.Uint64(append(element[:g.size:g.size], 0, 0, 0, 0))
	}
	number := func(n int) uint64 { return bits(simd.Fill(make([]byte, g.size), g.t, float64(n))) }
	for i, class := range t.class {
		t.marks = append(t.marks, [3]uint64{bits(target.Pattern(g.t, func(int) int { return class % g.width })), number(class), uint64(class * t.stride())})
		t.numbers = append(t.numbers, [3]uint64{number(i)})
	}
	return rest
}

// stride is the bytes of one class.
func (t *table) stride() int { return t.count * t.groups * t.width * t.size }

// update computes the table, unless no parameter has changed.
func (t *table) update() {
	if !t.used() || t.seen != nil && slices.EqualFunc(t.shared, t.seen, func(p *expr.Param, x float64) bool { return p.Value == x }) {
		return
	}
	t.seen = slices.Grow(t.seen[:0], 1)
	for _, p := range t.shared {
		t.seen = append(t.seen, p.Value)
	}
	for i, first := range t.members {
		for j, second := range t.members[:i+1] {
			for _, p := range t.params {
				p.Value = t.Values[p][first][second]
			}
			for c, x := range t.arguments.Floats() {
				simd.Fill(t.data[i*t.stride()+(c*t.groups*t.width+j)*t.size:][:t.size], t.t, x)
				simd.Fill(t.data[j*t.stride()+(c*t.groups*t.width+i)*t.size:][:t.size], t.t, x)
			}
		}
	}
}

// lookup writes a kernel's reads of the table.
type lookup struct {
	*table
	b               *simd.Builder
	classes, values simd.Buffer
	ofRow           []simd.Vec // by coefficient and group
}

// row loads the groups of a row's particles, each into its own lanes.
func (k *lookup) row(row simd.Int) {
	k.ofRow = make([]simd.Vec, k.count*k.groups)
	particle := make([]float64, k.lanes)
	for lane := range particle {
		particle[lane] = float64(lane / k.width)
	}
	for a := range k.rows {
		start := k.values.At(k.classes.At(row, 1).Plus((2*Block+a)*k.size).LoadUint32(), 1)
		own := k.b.Const(k.t, particle...).Equal(k.b.Const(k.t, float64(a)))
		for i := range k.ofRow {
			if group := start.Plus(i*k.width*k.size).LoadRepeat(k.t, k.width); a == 0 {
				k.ofRow[i] = group
			} else {
				k.ofRow[i] = own.Select(group, k.ofRow[i])
			}
		}
	}
}

// tile returns the coefficients of the row with a part of a cluster.
func (k *lookup) tile(cluster simd.Int, part int) func(coefficient int) simd.Vec {
	marks := k.classes.At(cluster, 1).Plus(part * k.width * k.size)
	pattern, class := marks.LoadRepeat(k.t, k.width), marks.Plus(Block*k.size).LoadRepeat(k.t, k.width)
	if k.rows > 1 {
		ahead := k.b.Target().Pattern(k.t, func(lane int) int { return lane / k.width * k.width })
		for i, first := range k.b.Target().Pattern(k.t, func(int) int { return 0 }) {
			ahead[i] -= first
		}
		pattern = pattern.AddBits(k.b.Bits(k.t, ahead))
	}
	return func(c int) simd.Vec {
		x := k.ofRow[c*k.groups].Shuffle(pattern)
		for g := 1; g < k.groups; g++ {
			x = class.Less(k.b.Const(k.t, float64(g*k.width))).Select(x, k.ofRow[c*k.groups+g].Shuffle(pattern))
		}
		return x
	}
}

// readTypes packs the types of this rank's clusters.
func (p *Pair) readTypes() error {
	s := p.store
	p.types = slices.Grow(p.types[:0], len(s.bottom))[:len(s.bottom)]
	if clear(p.types); p.Types.Count == 1 {
		return nil
	}
	position := s.Fields[Position].Data
	for slot, x := range s.Fields[p.Types.Field].Data[:cluster*len(p.types)] {
		if position[offset(slot, 3)] == far {
			continue
		}
		if !(x >= 0 && x < float64(p.Types.Count)) || x != float64(uint32(x)) {
			particle, _ := s.Particle(slot)
			return fmt.Errorf("particle %d has type %g, and the types are the whole numbers from 0 to %d", particle, x, p.Types.Count-1)
		}
		p.types[slot/cluster] |= uint32(x) << (slot % cluster * 8)
	}
	return nil
}

// spell lays out like the coordinates what a kernel reads of each particle's type.
func (p *Pair) spell(to *simd.Array[byte], marks [][3]uint64) error {
	err := to.Resize(len(p.coords.Data))
	if err == nil && p.t == simd.F32 {
		spell(simd.View[uint32](to.Data), p.types, marks)
	} else if err == nil {
		spell(simd.View[uint64](to.Data), p.types, marks)
	}
	return err
}

func spell[T uint32 | uint64](to []T, types []uint32, marks [][3]uint64) {
	for ; len(to) > 0; to, types = to[3*Block:], types[Block/cluster:] {
		block, packed := (*[3 * Block]T)(to), uint64(types[0])|uint64(types[1])<<32
		for lane := range Block {
			m := &marks[uint8(packed>>(8*lane))]
			block[lane], block[Block+lane], block[2*Block+lane] = T(m[0]), T(m[1]), T(m[2])
		}
	}
}
