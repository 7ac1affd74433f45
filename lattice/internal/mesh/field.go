package mesh

import (
	"github.com/weft-hpc/weft/simd"
)

// Edge is a kind of boundary.
type Edge uint8

// The kinds of boundary.
const (
	// Wrap is periodic, times Phase for each turn forwards.
	Wrap Edge = iota
	// Fixed has the value Low before the grid and High after it.
	Fixed
	// Mirror reflects the grid in its faces.
	Mirror
)

// Boundary says what a field is beyond the ends of one axis.
type Boundary struct {
	Edge      Edge
	Phase     complex128
	Low, High float64
}

// Format is how a field's values are stored.
type Format struct {
	Type       simd.Type
	Components int
	Copies     int // of a batch, which share the components
	Complex    bool
	Sites      Sites
}

func (f *Format) half() bool { return f.Sites != All }

// halves returns the runs of vectors in an outer site.
func (f *Format) halves() int { return f.Type.Size() / 4 }

// Field is a field's storage on all ranks. Each part has the rank's outer sites,
// and after them room for the halo of whichever pass reads the field shifted.
type Field struct {
	Format
	Boundaries []Boundary

	mesh  *Mesh
	parts []simd.Array[byte] // nil after Free
}

// NewField returns a field of zeros.
func (m *Mesh) NewField(format Format, boundaries []Boundary) (*Field, error) {
	f := &Field{format, boundaries, m, make([]simd.Array[byte], len(m.parts))}
	for rank := range m.local {
		if err := f.reserve(rank, 0); err != nil {
			f.Free()
			return nil, err
		}
	}
	return f, nil
}

// siteBytes returns the size of an outer site.
func (f *Field) siteBytes() int { return f.Components * f.halves() * f.mesh.target.Bytes() }

// reserve makes room for so many outer sites of halo on a rank.
func (f *Field) reserve(rank, halo int) error {
	if size := (f.mesh.parts[rank].sites(f.half()) + halo) * f.siteBytes(); size > len(f.parts[rank].Data) {
		return f.parts[rank].Resize(size)
	}
	return nil
}

// Bytes returns the memory that the field holds, with padding and halo.
func (f *Field) Bytes() int {
	total := 0
	for i := range f.parts {
		total += len(f.parts[i].Data)
	}
	return total
}

// Free gives the memory back.
func (f *Field) Free() {
	for i := range f.parts {
		f.parts[i].Free()
	}
	f.parts = nil
}

// Freed reports whether Free has been called.
func (f *Field) Freed() bool { return f.parts == nil }

// Swap exchanges the values of two fields of one format.
func (f *Field) Swap(g *Field) { f.parts, g.parts = g.parts, f.parts }

// spareKey names the n-th spare field of a format that one pass needs.
type spareKey struct {
	Format
	n int
}

func (m *Mesh) spare(key spareKey) (f *Field, err error) {
	if f = m.spares[key]; f == nil {
		if f, err = m.NewField(key.Format, nil); err == nil {
			m.spares[key] = f
		}
	}
	return f, err
}

// lane returns the position, in elements, of a lane's first component within an
// outer site, and the distance to its next one.
func (f *Field) lane(lane int) (first, step int) {
	step = f.mesh.target.Lanes(f.Type)
	return lane/step*f.Components*step + lane%step, step
}
