package lattice_test

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

func TestLargeFieldHoldsLittleBeyondItsData(t *testing.T) {
	g := openGrid(t, lattice.Options{}, 256, 256, 256)
	x, y, z := g.Coordinate(0), g.Coordinate(1), g.Coordinate(2)
	for precision, size := range map[lattice.Precision]int{lattice.Single: 4, lattice.Double: 8} {
		u := must(g.NewField(expr.Real, precision))
		u.Set(expr.Add(x, expr.Scale(2, y), expr.Scale(4, z)))
		u.Set(expr.Laplacian(u))
		jump := func(c expr.Expr) expr.Expr {
			return expr.Sub(expr.Equal(c, expr.Const(0)), expr.Equal(c, expr.Const(255)))
		}
		want := expr.Scale(256, expr.Add(jump(x), expr.Scale(2, jump(y)), expr.Scale(4, jump(z))))
		if wrong := lattice.Norm2(expr.Laplacian(expr.Sub(u, want))) + lattice.Max(expr.Abs(expr.Sub(u, want))); wrong != 0 {
			t.Errorf("%v: the Laplacian of a ramp is off by %v", precision, wrong)
		}
		if ratio := float64(u.Bytes()) / float64(size*g.Volume()); ratio < 1 || ratio > 1.2 {
			t.Errorf("%v: the field holds %.3f times its data", precision, ratio)
		}
		u.Free()
	}
}

// addressSpace returns the bytes that the process has mapped.
func addressSpace(t *testing.T) int {
	text, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		t.Skip(err)
	}
	return must(strconv.Atoi(strings.Fields(string(text))[0])) * os.Getpagesize()
}

// The fields lie outside the Go heap and make little garbage, so only the library
// can prompt the collector. Untouched, they cost only address space.
func TestDroppedFieldsAreGivenBack(t *testing.T) {
	g := openGrid(t, lattice.Options{}, 256, 256, 128)
	before := addressSpace(t)
	for i := range 300 {
		u := must(g.NewField(expr.Real))
		u.SetAt(expr.Const(1), 1, 2, 3)
		if grown := addressSpace(t) - before; grown > 6<<30 {
			t.Fatalf("%d dropped fields of %d MB hold %d MB", i+1, u.Bytes()>>20, grown>>20)
		}
	}
}

func TestDroppedGridsAreGivenBack(t *testing.T) {
	use := func(rounds int) {
		for i := range rounds {
			g := must(lattice.NewWith([]int{40, 40, 10}, lattice.Options{Threads: 4, Decomposition: []int{2, 1, 1}}))
			u := must(g.NewField(expr.Real))
			u.Set(expr.Add(expr.Laplacian(u), g.Coordinate(0), expr.NewParam(1)))
			if i%2 == 0 { // the collector then closes it a second time
				g.Close()
			}
		}
	}
	var stats runtime.MemStats
	measure := func() (goroutines int, heap uint64) {
		runtime.GC()
		time.Sleep(10 * time.Millisecond) // cleanups run on their own goroutine
		runtime.ReadMemStats(&stats)
		return runtime.NumGoroutine(), stats.HeapAlloc
	}
	use(2)
	goroutines, heap := measure()
	use(100)
	for deadline := time.Now().Add(10 * time.Second); ; {
		g, h := measure()
		if g <= goroutines && h < heap+2<<20 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("100 dropped grids leave %d goroutines and %d kB, from %d and %d kB", g, h>>10, goroutines, heap>>10)
		}
	}
}

// All axes are divided, so some faces cut through the lanes.
func TestMessagesCarryOnlyTheFaces(t *testing.T) {
	for _, extents := range [][]int{{1024, 1024}, {64, 64, 64}, {16, 16, 16, 16}} {
		for _, precision := range []lattice.Precision{lattice.Single, lattice.Double} {
			g := openGrid(t, lattice.Options{Decomposition: slices.Repeat([]int{2}, len(extents)), Threads: 1, Profile: true}, extents...)
			u, v := must(g.NewField(expr.Real, precision)), must(g.NewField(expr.Real, precision))
			st := g.Prepare(lattice.Assign(v, expr.Laplacian(u)))
			sent := func() (bytes int) {
				st.Run()
				for _, w := range g.Profile().Workers {
					bytes += int(w.Bytes)
				}
				return bytes
			}
			first := sent()
			got, faces := sent()-first, 4*len(extents)*g.Volume()/extents[0]*map[lattice.Precision]int{lattice.Single: 4, lattice.Double: 8}[precision]
			if predicted := g.HaloBytes(expr.Real, precision, lattice.Both); predicted != faces || got < faces || got > faces*9/8 {
				t.Errorf("%v, %v: the faces have %d bytes, but %d are predicted and %d sent", g, precision, faces, predicted, got)
			}
		}
	}
}
