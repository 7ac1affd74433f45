package figure

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

func (p Panel) plot() *plot.Plot {
	out := plot.New()
	out.BackgroundColor = nil
	grid := plotter.NewGrid()
	grid.Vertical = draw.LineStyle{Color: color.Gray{Y: 0xe4}, Width: 1}
	grid.Horizontal = grid.Vertical
	out.Add(grid)
	for i, c := range p.Curves {
		out.Add(newLine(c, i))
	}
	setAxis(&out.X, fit(style(labelSize), p.XLabel, cellWidth*3/4), 0, 6)
	setAxis(&out.Y, fit(style(labelSize), p.YLabel, cellHeight*2/3), 0.05, 7)
	return out
}

func (p Panel) legend() (entries []entry) {
	for i, c := range p.Curves {
		if c.Name != "" {
			entries = append(entries, entry{c.Name, newLine(c, i)})
		}
	}
	return entries
}

// setAxis styles an axis, and widens its range at both ends by a share of it.
func setAxis(a *plot.Axis, label string, share, mostSteps float64) {
	if a.Min > a.Max {
		a.Min, a.Max = 0, 1
	}
	pad := share * (a.Max - a.Min)
	// A range that is only rounding is drawn as a constant.
	if size := max(-a.Min, a.Max); size < 1/largest {
		pad = 1
	} else if a.Max-a.Min < 1e-10*size {
		pad = size / 20
	}
	a.Min, a.Max = a.Min-pad, a.Max+pad

	a.Label.Text, a.Label.Padding, a.Padding = label, 6, 0
	a.Label.TextStyle.Font, a.Tick.Label.Font = style(labelSize).Font, style(tickSize).Font
	a.Label.TextStyle.Color, a.Tick.Label.Color = style(labelSize).Color, style(tickSize).Color
	a.LineStyle = draw.LineStyle{Color: color.Gray{Y: 0x60}, Width: 1}
	a.Tick.LineStyle, a.Tick.Length, a.Tick.Marker = a.LineStyle, 4, ticks(a.Min, a.Max, mostSteps)
}

// ticks steps by 1, 2 or 5 times a power of ten, with enough digits to tell the labels
// apart. An energy that is conserved to six digits needs that.
func ticks(lo, hi, most float64) (marks plot.ConstantTicks) {
	size := max(-lo, hi)
	power := math.Floor(math.Log10((hi - lo) / most))
	step := math.Pow(10, power)
	for _, factor := range []float64{2, 2.5, 2} {
		if (hi-lo)/step > most {
			step *= factor
		}
	}
	decimals := -int(math.Floor(math.Log10(step) + 1e-9))
	for n := math.Ceil(lo / step); n*step <= hi; n++ {
		x := n*step + 0 // not -0
		label := strconv.FormatFloat(x, 'f', max(decimals, 0), 64)
		if size >= 1e7 || size < 1e-4 {
			label = strconv.FormatFloat(x, 'g', int(math.Floor(math.Log10(size)))+decimals+1, 64)
		}
		marks = append(marks, plot.Tick{Value: x, Label: label})
	}
	return marks
}
