package chart

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"io"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/weft-hpc/weft/bench"
)

// result has so many flops for each byte, under roofs that meet at 4.
func result(c bench.Case, p bench.Precision, size bench.Size, intensity float64) bench.Result {
	return bench.Result{Case: c, Precision: p, SIMD: "avx2", Threads: 1, Seconds: 1, Rate: 5, Ceiling: 9, Unit: "GB/s", Footprint: size,
		Roofline: &bench.Roofline{Flops: 1e9 * intensity, Bytes: 1e9, Peak: 100, Bandwidth: 25}}
}

func has(picture image.Image, hue color.RGBA, area image.Rectangle) bool {
	for i := range area.Dx() * area.Dy() {
		if color.RGBAModel.Convert(picture.At(area.Min.X+i%area.Dx(), area.Min.Y+i/area.Dx())) == hue {
			return true
		}
	}
	return false
}

func TestPanelsAndPoints(t *testing.T) {
	results := []bench.Result{result(bench.Wilson, bench.Double, 1e6, 30)}
	for _, size := range []bench.Size{1e4, 1e6, 1e8} {
		results = append(results, result(bench.Axpy, bench.Single, size, 3))
	}
	var file bytes.Buffer
	if err := Write(&file, "title", results); err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(&file)
	if err != nil || picture.Bounds().Size() != image.Pt(3*panelWidth, panelHeight+titleHeight) {
		t.Fatalf("want two rooflines and a sweep: %v", err)
	}
	// Above the key, the single roofline has only points bound by bytes, and the double one only by flops.
	for i, hues := range [][2]color.RGBA{{blue, orange}, {orange, blue}} {
		area := image.Rect(i*panelWidth, 0, (i+1)*panelWidth, panelHeight*3/4)
		if !has(picture, hues[0], area) || has(picture, hues[1], area) {
			t.Errorf("roofline %d has the wrong points", i)
		}
	}
}

func TestNothingToDraw(t *testing.T) {
	if Write(io.Discard, "", []bench.Result{{Case: bench.FMA}, result(bench.ToHost, bench.Single, 1e6, 0)}) == nil {
		t.Error("no error")
	}
}

func TestNamesOfOnePointDoNotOverlap(t *testing.T) {
	l := labels{canvas: draw.NewCanvas(new(recorder.Canvas), 300, 300)}
	const names = 12
	for range names {
		l.beside([]vg.Point{{X: 10, Y: 150}}, "laplacian")
	}
	if len(l.taken) != names {
		t.Fatalf("%d names have a place", len(l.taken))
	}
	for i, a := range l.taken {
		for _, b := range l.taken[:i] {
			if a.Min.X < 0 || min(a.Max.X, b.Max.X) > max(a.Min.X, b.Min.X) && min(a.Max.Y, b.Max.Y) > max(a.Min.Y, b.Min.Y) {
				t.Errorf("%v is off the canvas or meets %v", a, b)
			}
		}
	}
}
