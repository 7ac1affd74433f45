package figure

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// largest leaves room for arithmetic on a range.
const largest = 1e290

// A line draws a curve. Unlike gonum's own, it takes gaps, and its time to paint does
// not grow with the number of points.
type line struct {
	Curve
	style draw.LineStyle
}

func newLine(c Curve, number int) line {
	dashes := [][]vg.Length{nil, {7, 4}, {2, 3}}
	return line{c, draw.LineStyle{Color: hue(number), Width: 1.7, Dashes: dashes[number/len(hues)%len(dashes)]}}
}

func (l line) has(i int) bool { return math.Abs(l.X[i]) < largest && math.Abs(l.Y[i]) < largest }

func (l line) DataRange() (xmin, xmax, ymin, ymax float64) {
	xmin, xmax, ymin, ymax = math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)
	for i, x := range l.X {
		if y := l.Y[i]; l.has(i) {
			xmin, xmax, ymin, ymax = min(xmin, x), max(xmax, x), min(ymin, y), max(ymax, y)
		}
	}
	return xmin, xmax, ymin, ymax
}

func (l line) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	var run []vg.Point
	for i := range len(l.X) + 1 {
		if i < len(l.X) && l.has(i) {
			run = append(run, vg.Point{X: x(l.X[i]), Y: y(l.Y[i])})
			continue
		}
		if run = thin(run); len(run) == 1 {
			c.DrawGlyph(draw.GlyphStyle{Color: l.style.Color, Radius: 3, Shape: draw.CircleGlyph{}}, run[0])
		} else if len(run) > 1 {
			c.StrokeLines(l.style, run)
		}
		run = run[:0]
	}
}

// thin keeps the lowest and the highest of the points that follow each other within
// half a pixel of x.
func thin(points []vg.Point) []vg.Point {
	kept := points[:0]
	for first, end := 0, 0; first < len(points); first = end {
		low, high := first, first
		for ; end < len(points) && math.Abs(float64(points[end].X-points[first].X)) < 0.5; end++ {
			if points[end].Y < points[low].Y {
				low = end
			}
			if points[end].Y > points[high].Y {
				high = end
			}
		}
		if kept = append(kept, points[min(low, high)]); low != high {
			kept = append(kept, points[max(low, high)])
		}
	}
	return kept
}

func (l line) Thumbnail(c *draw.Canvas) {
	sty := l.style
	sty.Width = 2.5
	c.StrokeLine2(sty, c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
}
