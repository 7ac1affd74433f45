package chart

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/weft-hpc/weft/bench"
)

// sweeps returns a panel for each case that has enough sizes for a curve.
func sweeps(results []bench.Result) (panels []*plot.Plot) {
	// A logarithmic axis has no zero, which is what one rank exchanges.
	results = slices.DeleteFunc(slices.Clone(results), func(r bench.Result) bool { return !(r.Footprint > 0 && r.Rate > 0) })
	for _, ofCase := range groups(results, caseOf) {
		curves := slices.DeleteFunc(groups(ofCase, settingOf), func(curve []bench.Result) bool { return len(curve) < 3 })
		if len(curves) > 0 {
			panels = append(panels, sweep(curves))
		}
	}
	return panels
}

// sweep draws each curve's rate. A few curves have a colour each, and their ceilings
// are dotted. Among many, the colour is that of the instruction set, and double is dashed.
func sweep(curves [][]bench.Result) *plot.Plot {
	first, few := curves[0][0], len(curves) <= 2
	p := newPanel(first.Case.String(), "Footprint", first.Unit)
	p.Legend.Top, p.Legend.Padding, p.Legend.TextStyle.Font = true, 3, style(12, ink).Font
	var sets []string
	for i, curve := range curves {
		var rates, ceilings plotter.XYs
		for _, r := range curve {
			x := float64(r.Footprint)
			rates, ceilings = append(rates, plotter.XY{X: x, Y: r.Rate}), append(ceilings, plotter.XY{X: x, Y: r.Ceiling})
		}
		at, pen := settingOf(&curve[0]), draw.LineStyle{Color: hues[i%len(hues)], Width: 2}
		if !slices.Contains(sets, at.simd) {
			sets = append(sets, at.simd)
		}
		if !few {
			if pen.Color = hues[slices.Index(sets, at.simd)%len(hues)]; at.precision != first.Precision {
				pen.Dashes = []vg.Length{6, 4}
			}
		}
		line := &plotter.Line{XYs: rates, LineStyle: pen}
		p.Add(line, &plotter.Scatter{XYs: rates, GlyphStyle: draw.GlyphStyle{Color: pen.Color, Radius: 3, Shape: draw.CircleGlyph{}}})
		p.Legend.Add(fmt.Sprint(at.simd, " ", at.precision), line)
		if few && first.Case != bench.Bandwidth { // which is its own ceiling
			ceiling := &plotter.Line{XYs: ceilings, LineStyle: draw.LineStyle{Color: pen.Color, Width: 1.5, Dashes: []vg.Length{2, 3}}}
			p.Add(ceiling)
			p.Legend.Add("its ceiling", ceiling)
		}
	}
	p.X.Min, p.X.Max, p.Y.Min = p.X.Min/1.5, p.X.Max*1.5, p.Y.Min/1.5
	p.Y.Max *= math.Pow(p.Y.Max/p.Y.Min, 0.3) // room for the legend
	p.X.Tick.Marker = logTicks(8, []float64{1}, func(x float64) string { return bench.Size(x).String() })
	return p
}
