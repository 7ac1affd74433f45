package lattice_test

import (
	"bytes"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

func TestImageRunsFromBlackToWhite(t *testing.T) {
	g := openGrid(t, lattice.Options{}, 3, 2, 5)
	u := must(g.NewField(expr.Real))
	// The plane that is not drawn must not stretch the scale.
	u.Fill(func(site []int, value []float64) { value[0] = float64((5*site[0] + site[2]) * (100 - 99*site[1])) })
	u.SetAt(expr.Const(math.NaN()), 0, 1, 3)
	u.SetAt(expr.Const(math.Inf(1)), 1, 1, 2)
	path := filepath.Join(t.TempDir(), "plane.png")
	if err := u.SavePNG(path, lattice.Across, 1, lattice.Across); err != nil {
		t.Fatal(err)
	}
	picture := must(png.Decode(bytes.NewReader(must(os.ReadFile(path)))))
	if size := picture.Bounds().Size(); size.X != 5 || size.Y != 3 {
		t.Fatalf("the picture is %v, want 5 wide and 3 high", size)
	}
	last := -1
	for i := range 15 {
		c := picture.At(i%5, i/5)
		grey := int(color.GrayModel.Convert(c).(color.Gray).Y)
		if _, _, _, alpha := c.RGBA(); (alpha == 0) != (i == 3 || i == 7) {
			t.Errorf("pixel %d has alpha %d", i, alpha)
		} else if alpha != 0 {
			if grey <= last || i == 0 && grey != 0 || i == 14 && grey < 254 {
				t.Errorf("pixel %d has brightness %d, after %d", i, grey, last)
			}
			last = grey
		}
	}
}

func TestImageOfFlatHugeAndHalfFields(t *testing.T) {
	g := openGrid(t, lattice.Options{}, 2, 2)
	u := must(g.NewField(expr.Real, lattice.Odd))
	for _, c := range []struct {
		x, y   float64
		opaque bool
	}{{0, 0, true}, {7, 7, true}, {-math.MaxFloat64, math.MaxFloat64, true}, {0, math.SmallestNonzeroFloat64, true}, {math.NaN(), math.Inf(-1), false}} {
		lattice.FromSlice(u, []float64{0, c.x, c.y, 0})
		picture := must(u.Image())
		sameNumbers(t, c, tabulate(4, func(i int) bool { return picture.NRGBAAt(i%2, i/2).A == 255 }), []bool{false, c.opaque, c.opaque, false})
	}
}
