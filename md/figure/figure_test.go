package figure

import (
	"bytes"
	"image"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/md/internal/formattest"
	"github.com/weft-hpc/weft/md/snapshot"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

func TestUnderMPI(t *testing.T) { mpitest.Run(t, "TestSampleIsTheFrontOfACrystal") }

// painted draws a figure, and returns the bounds of the pixels that are clearly blue and
// clearly orange.
func painted(t *testing.T, f *Figure) (blue, orange image.Rectangle) {
	t.Helper()
	var file bytes.Buffer
	if err := Write(&file, f); err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	// The first line has the legend.
	for y := margin + 2*headingSize; y < picture.Bounds().Dy(); y++ {
		for x := range picture.Bounds().Dx() {
			if r, _, b, _ := picture.At(x, y).RGBA(); b > r+0x1800 {
				blue = blue.Union(image.Rect(x, y, x+1, y+1))
			} else if r > b+0x1800 {
				orange = orange.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return blue, orange
}

func TestOddCurves(t *testing.T) {
	for _, c := range []struct {
		y             []float64
		width, height bool // whether the ink spans the panel
		ink           bool
	}{
		{y: nil},
		{y: []float64{math.NaN(), math.Inf(1)}},
		{y: []float64{0}, ink: true},
		{y: []float64{-4.6, -4.6, math.Nextafter(-4.6, 0)}, ink: true, width: true},
		{y: []float64{1, math.NaN(), 1 + 1e-9}, ink: true, width: true, height: true},
		{y: []float64{-1e200, 1e-200, 1e200}, ink: true, width: true, height: true},
	} {
		curve := Curve{Name: `$\frac{a`, X: []float64{0, 1, 2}[:len(c.y)], Y: c.y}
		blue, _ := painted(t, &Figure{Panels: []Panel{{Title: "a\nb ⟨\xff", YLabel: strings.Repeat("$", 400), Curves: []Curve{curve}}}})
		if blue.Empty() == c.ink || blue.Dx() > cellWidth/2 != c.width || blue.Dy() > cellHeight/2 != c.height {
			t.Errorf("%v is drawn in %v", c.y, blue)
		}
	}
}

func TestTicksReadAsTheirValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		lo := rng.NormFloat64() * math.Pow(10, 40*rng.Float64()-20)
		span := math.Abs(lo) * math.Pow(10, 12*rng.Float64()-10)
		marks := ticks(lo, lo+span, 6)
		for _, mark := range marks {
			if x, err := strconv.ParseFloat(mark.Label, 64); err != nil || math.Abs(x-mark.Value) > 1e-4*span || mark.Label == "-0" {
				t.Fatalf("from %g to %g, the tick at %g says %s", lo, lo+span, mark.Value, mark.Label)
			}
		}
		if len(marks) < 2 || len(marks) > 7 {
			t.Fatalf("from %g to %g, the ticks are %v", lo, lo+span, marks)
		}
	}
}

func TestAtomsKeepTheirShapeAndOrder(t *testing.T) {
	// A long box is seen along -y, with z to the right. The second atom is two edges away.
	s := &snapshot.Snapshot{Hi: [3]float64{10, 10, 40}, Types: 2, Type: []int32{1, 2}, Position: [][3]float64{{5, 8, 10}, {5, 2, 110}}}
	blue, orange := painted(t, &Figure{Atoms: s, Diameter: []float64{4, 2}})
	scale := float64(blue.Dx()) / 4
	got := []float64{float64(blue.Dy()), float64(orange.Dx()), float64(orange.Min.X - blue.Max.X), float64(orange.Min.Y - blue.Min.Y)}
	if want := []float64{4 * scale, 2 * scale, 17 * scale, scale}; floats.Distance(got, want, math.Inf(1)) > 8 {
		t.Errorf("got the lengths %v, want %v", got, want)
	}
	for _, y := range []float64{2, 9} {
		s.Position[1] = [3]float64{5, y, 10}
		if _, orange := painted(t, &Figure{Atoms: s, Diameter: []float64{4, 2}}); orange.Empty() != (y < 8) {
			t.Errorf("the small atom at y = %g is drawn in %v", y, orange)
		}
	}
}

func TestSampleIsTheFrontOfACrystal(t *testing.T) {
	const side, length = 20, 60
	whole := &snapshot.Snapshot{Hi: [3]float64{side, side, length}, Types: 1}
	var want []int64
	for i := range side * side * length {
		// The last two planes are at one depth, where the lower ids win.
		y := min(i/side/length, side-2)
		whole.ID, whole.Type = append(whole.ID, int64(i+1)), append(whole.Type, 1)
		whole.Position = append(whole.Position, [3]float64{float64(i % side), float64(y), float64(i / side % length)})
		if i/side/length == side-2 && process.Index() == 0 {
			want = append(want, int64(i+1))
		}
	}
	// The last process has the last plane and no more.
	bounds := append(slices.Repeat([]int{0}, process.Count()), len(whole.ID))
	for i := 1; i < process.Count(); i++ {
		bounds[i] = (side - 1) * side * length * i / (process.Count() - 1)
	}
	got := Sample(formattest.Part(whole, bounds[process.Index()], bounds[process.Index()+1]))
	if !slices.Equal(got.ID, want) || len(got.Position) != len(want) || got.Hi != whole.Hi {
		t.Errorf("got %d atoms, want the %d of the front plane", len(got.ID), len(want))
	}
}

func TestWriteRefuses(t *testing.T) {
	for want, f := range map[string]*Figure{
		"no panels":                {},
		"1 values of X and 0 of Y": {Panels: []Panel{{Curves: []Curve{{X: []float64{1}}}}}},
		"must be greater":          {Atoms: &snapshot.Snapshot{}},
		"has type 2":               {Atoms: &snapshot.Snapshot{Types: 1, Type: []int32{2}, Position: make([][3]float64, 1)}},
	} {
		if err := Write(io.Discard, f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %s", err, want)
		}
	}
}
