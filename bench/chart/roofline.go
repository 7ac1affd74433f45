package chart

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/weft-hpc/weft/bench"
)

// roofline draws the cases of one instruction set and precision under their roofs.
type roofline struct {
	// cases has the results of each, at all its sizes.
	cases [][]bench.Result
	peak  float64
	// slopes has the results whose streams are drawn: the fastest, and the largest.
	slopes []bench.Result
}

// place returns the flops for each byte, and the GFlop/s.
func place(r *bench.Result) plotter.XY {
	return plotter.XY{X: r.Roofline.Flops / r.Roofline.Bytes, Y: 1e-9 * r.Roofline.Flops / r.Seconds}
}

// rooflines returns panels that share their ranges, so that they can be compared.
func rooflines(results []bench.Result) (panels []*plot.Plot) {
	results = slices.DeleteFunc(slices.Clone(results), func(r bench.Result) bool { return r.Roofline == nil || r.Roofline.Flops == 0 })
	slices.SortStableFunc(results, func(a, b bench.Result) int { return cmp.Compare(a.Precision, b.Precision) })
	low, high := plotter.XY{X: 0.1, Y: math.Inf(1)}, plotter.XY{X: 10}
	for _, r := range results {
		at := place(&r)
		low, high = plotter.XY{X: min(low.X, at.X), Y: min(low.Y, at.Y)}, plotter.XY{X: max(high.X, at.X), Y: max(high.Y, at.Y, r.Roofline.Peak)}
	}
	for _, group := range groups(results, settingOf) {
		first := group[0]
		fastest := slices.MaxFunc(group, func(a, b bench.Result) int { return cmp.Compare(a.Roofline.Bandwidth, b.Roofline.Bandwidth) })
		largest := slices.MaxFunc(group, func(a, b bench.Result) int { return cmp.Compare(a.Footprint, b.Footprint) })
		roofs := roofline{cases: groups(group, caseOf), peak: first.Roofline.Peak, slopes: []bench.Result{largest}}
		if fastest.Roofline.Bandwidth > 1.3*largest.Roofline.Bandwidth {
			roofs.slopes = append(roofs.slopes, fastest)
		}
		p := newPanel(fmt.Sprintf("%s, %v, threads: %d", first.SIMD, first.Precision, first.Threads), "Flops for each byte", "GFlop/s")
		p.Add(roofs)
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = low.X/4, high.X*4, min(low.Y, high.Y/100)/1.6, high.Y*1.8
		panels = append(panels, p)
	}
	return panels
}

// Plot implements [plot.Plotter].
func (f roofline) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	point := func(at plotter.XY) vg.Point { return vg.Point{X: x(at.X), Y: y(at.Y)} }
	pen, caption := draw.LineStyle{Color: grey, Width: 1.5}, style(12, grey)
	names := labels{canvas: c}
	for _, r := range f.slopes {
		bandwidth := r.Roofline.Bandwidth
		left := min(max(p.X.Min, p.Y.Min/bandwidth), f.peak/bandwidth)
		foot, ridge := point(plotter.XY{X: left, Y: left * bandwidth}), point(plotter.XY{X: f.peak / bandwidth, Y: f.peak})
		c.StrokeLines(pen, c.ClipLinesXY([]vg.Point{foot, ridge, {X: max(ridge.X, c.Max.X), Y: ridge.Y}})...)
		slanted := caption
		slanted.Rotation = math.Atan2(float64(ridge.Y-foot.Y), float64(ridge.X-foot.X))
		names.along(slanted, foot.Add(vg.Point{X: 10, Y: 5 + 10*vg.Length(math.Tan(slanted.Rotation))}), fmt.Sprintf("%.0f GB/s in %v", bandwidth, r.Footprint))
	}
	peak := fmt.Sprintf("%.0f GFlop/s", f.peak)
	names.along(caption, vg.Point{X: c.Max.X - caption.Width(peak) - 4, Y: y(f.peak) + 4}, peak)

	dots := make([][]vg.Point, len(f.cases))
	for i, sizes := range f.cases {
		for _, r := range sizes {
			dots[i] = append(dots[i], point(place(&r)))
		}
		c.StrokeLines(draw.LineStyle{Color: color.Gray{Y: 0xb0}, Width: 1}, dots[i])
		for j, dot := range dots[i] {
			c.DrawGlyph(draw.GlyphStyle{Color: boundHue(&sizes[j]), Radius: dotRadius, Shape: draw.CircleGlyph{}}, dot)
			names.avoid(dot, dotRadius)
		}
	}
	for i, hue := range []color.Color{blue, orange} {
		at := vg.Point{X: c.Max.X - 125, Y: c.Min.Y + 30 - 17*vg.Length(i)}
		c.DrawGlyph(draw.GlyphStyle{Color: hue, Radius: dotRadius, Shape: draw.CircleGlyph{}}, at)
		names.along(caption, at.Add(vg.Point{X: 9, Y: -7}), []string{"Ceiling from bytes", "Ceiling from flops"}[i])
	}
	for i, sizes := range f.cases {
		names.beside(dots[i], sizes[0].Case.String())
	}
}

const dotRadius = 3.5

func boundHue(r *bench.Result) color.Color {
	if r.Roofline.MemoryBound() {
		return blue
	}
	return orange
}
