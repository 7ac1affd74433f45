package figure

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	pixels "image/draw"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/weft-hpc/weft/md/snapshot"
)

const (
	// compassSize is the room for the lines that name the axes.
	compassSize = 56
	// widest keeps the file small, since atoms compress badly.
	widest = 1100
)

type ball struct {
	centre r3.Vec
	radius float64
	colour color.RGBA
}

// drawAtoms fills the panel c of picture with a view of s.
func drawAtoms(c draw.Canvas, picture pixels.Image, s *snapshot.Snapshot, diameters []float64) {
	v := newView(s)
	c.Max.Y -= drawHeading(c, fmt.Sprint("Atoms at step ", s.Step), typeLegend(s))
	balls, bounds := v.balls(diameters)

	size := bounds.Size()
	scale := min(float64(min(c.Size().X-compassSize, widest))/size.X, float64(c.Size().Y)/size.Y)
	middle := c.Center().Add(vg.Point{X: compassSize / 2})
	place := func(p r3.Vec) vg.Point {
		p = r3.Scale(scale, r3.Sub(p, bounds.Center()))
		return middle.Add(vg.Point{X: vg.Length(p.X), Y: vg.Length(p.Y)})
	}
	v.drawOutline(c, place, false)
	for _, b := range balls {
		at, far := place(b.centre), 0.0
		if !s.Flat {
			far = (bounds.Max.Z - b.centre.Z) / size.Z
		}
		paintBall(picture, float64(at.X), float64(picture.Bounds().Dy())-float64(at.Y), scale*b.radius, b.colour, far)
	}
	v.drawOutline(c, place, true)
	v.drawCompass(c, place(bounds.Min).Add(vg.Point{X: -compassSize + 8, Y: 12}))
}

// balls returns the atoms from back to front, and the bounds of them and the box.
func (v view) balls(diameters []float64) (balls []ball, bounds r3.Box) {
	bounds = v.bounds
	g := newGrid(bounds)
	filled := make([]bool, g.squares())
	for i, t := range v.s.Type {
		p, seen := v.atom(i)
		if !seen {
			continue
		}
		radius := 0.5
		if int(t) <= len(diameters) && diameters[t-1] > 0 && diameters[t-1] < largest {
			radius = diameters[t-1] / 2
		}
		// In a sample, an atom stands for its square.
		radius, filled[g.square(p)] = max(radius, g.pitch/2), true
		reach := r3.Vec{X: radius, Y: radius, Z: radius}
		bounds = include(include(bounds, r3.Sub(p, reach)), r3.Add(p, reach))
		balls = append(balls, ball{p, radius, hue(int(t) - 1)})
	}
	slices.SortStableFunc(balls, func(a, b ball) int { return cmp.Compare(a.centre.Z, b.centre.Z) })
	// Where a sample is dense, the gaps would show the atoms that it has left out. Larger
	// balls at the very back stand for those.
	var backing []ball
	for _, b := range balls {
		if b.radius < g.pitch && !v.s.Flat && g.surrounded(b.centre, filled) {
			b.centre.Z, b.radius = bounds.Min.Z, 1.2*g.pitch
			backing = append(backing, b)
		}
	}
	return append(backing, balls...), bounds
}

// paintBall paints a ball that is lit from the upper left, and darker as far goes from
// 0 to 1.
func paintBall(picture pixels.Image, x, y, radius float64, colour color.RGBA, far float64) {
	light := r3.Unit(r3.Vec{X: -0.4, Y: -0.5, Z: 0.8})
	square := image.Rect(int(x-radius-1), int(y-radius-1), int(x+radius+2), int(y+radius+2)).Intersect(picture.Bounds())
	for row := square.Min.Y; row < square.Max.Y; row++ {
		for column := square.Min.X; column < square.Max.X; column++ {
			dx, dy := (float64(column)+0.5-x)/radius, (float64(row)+0.5-y)/radius
			r2 := dx*dx + dy*dy
			cover := min(1, (1-math.Sqrt(r2))*radius+0.5)
			if cover <= 0 {
				continue
			}
			lit := max(0, r3.Dot(light, r3.Vec{X: dx, Y: dy, Z: math.Sqrt(max(0, 1-r2))}))
			level := (0.5 + 0.65*lit + 0.25*math.Pow(lit, 16)) * (1 - 0.55*far)
			shade := mix(black, colour, min(level, 1))
			shade = mix(shade, white, max(level-1, 0))
			picture.Set(column, row, mix(color.RGBAModel.Convert(picture.At(column, row)).(color.RGBA), shade, cover))
		}
	}
}

// drawOutline draws the edges of the box that are in front of the atoms, or the others.
func (v view) drawOutline(c draw.Canvas, place func(r3.Vec) vg.Point, front bool) {
	sty := draw.LineStyle{Color: color.Gray{Y: 0xa0}, Width: 1}
	if front {
		sty = draw.LineStyle{Color: color.Gray{Y: 0x28}, Width: 1.3}
	}
	for corner := range 8 {
		for axis := range 3 {
			a, b := (axis+1)%3, (axis+2)%3
			if corner>>axis&1 == 0 && front == (v.faces(a, corner>>a&1 == 1) || v.faces(b, corner>>b&1 == 1)) {
				c.StrokeLines(sty, []vg.Point{place(v.corner(corner)), place(v.corner(corner | 1<<axis))})
			}
		}
	}
}

func (v view) drawCompass(c draw.Canvas, origin vg.Point) {
	sty := style(tickSize)
	sty.XAlign = draw.XCenter
	for axis, name := range "xyz" {
		var unit [3]float64
		unit[axis] = 1
		p := v.project(unit)
		if seen := math.Hypot(p.X, p.Y); seen > 0.1 {
			along := vg.Point{X: vg.Length(p.X), Y: vg.Length(p.Y)}
			c.StrokeLines(draw.LineStyle{Color: color.Gray{Y: 0x60}, Width: 1.3}, []vg.Point{origin, origin.Add(along.Scale(28))})
			c.FillText(sty, origin.Add(along.Scale(vg.Length(28+9/seen))).Add(vg.Point{Y: 2}), string(name))
		}
	}
}

// typeLegend lists the types that the atoms have.
func typeLegend(s *snapshot.Snapshot) (entries []entry) {
	for _, t := range slices.Compact(slices.Sorted(slices.Values(s.Type))) {
		name := fmt.Sprint("type ", t)
		if int(t) <= len(s.Names) {
			name = cmp.Or(s.Names[t-1], name)
		}
		entries = append(entries, entry{name, dot(hue(int(t) - 1))})
	}
	return entries
}

type dot color.RGBA

func (d dot) Thumbnail(c *draw.Canvas) {
	c.DrawGlyph(draw.GlyphStyle{Color: color.RGBA(d), Radius: 6, Shape: draw.CircleGlyph{}}, vg.Point{X: c.Max.X - 6, Y: c.Center().Y})
}
