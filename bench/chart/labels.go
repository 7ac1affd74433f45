package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// labels writes texts on a canvas where they hide neither each other nor the points.
type labels struct {
	canvas draw.Canvas
	taken  []vg.Rectangle
}

func (l *labels) avoid(centre vg.Point, radius vg.Length) {
	corner := vg.Point{X: radius, Y: radius}
	l.taken = append(l.taken, vg.Rectangle{Min: centre.Sub(corner), Max: centre.Add(corner)})
}

func (l *labels) free(box vg.Rectangle) bool {
	return l.canvas.Contains(box.Min) && l.canvas.Contains(box.Max) && !slices.ContainsFunc(l.taken, func(t vg.Rectangle) bool {
		return box.Min.X < t.Max.X && t.Min.X < box.Max.X && box.Min.Y < t.Max.Y && t.Min.Y < box.Max.Y
	})
}

// along writes a text at a fixed place, in the direction of its style.
func (l *labels) along(sty text.Style, start vg.Point, s string) {
	l.canvas.FillText(sty, start, s)
	radius := sty.Font.Size / 2
	ahead := vg.Point{X: vg.Length(math.Cos(sty.Rotation)), Y: vg.Length(math.Sin(sty.Rotation))}
	for at := vg.Length(0); at < sty.Width(s); at += radius {
		l.avoid(start.Add(ahead.Scale(at)).Add(vg.Point{X: -ahead.Y, Y: ahead.X}.Scale(radius)), radius)
	}
}

// beside writes a name in the free place that is nearest to one of some points. A line
// leads to a place that is not next to its point.
func (l *labels) beside(points []vg.Point, name string) {
	sty := style(12, ink)
	half := vg.Point{X: sty.Width(name)/2 + 1, Y: sty.Font.Size / 2}
	sty.XAlign, sty.YAlign = draw.XCenter, draw.YCenter
	const nearest = dotRadius + 2
	for distance := vg.Length(nearest); distance < panelWidth; distance += 10 {
		for _, way := range []vg.Point{{X: 1}, {X: -1}, {Y: -1}, {Y: 1}, {X: 1, Y: -1}, {X: -1, Y: -1}, {X: 1, Y: 1}, {X: -1, Y: 1}} {
			for _, point := range points {
				edge := point.Add(way.Scale(distance))
				centre := edge.Add(vg.Point{X: way.X * half.X, Y: way.Y * half.Y})
				box := vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}
				if !l.free(box) {
					continue
				}
				if distance > nearest {
					l.canvas.StrokeLines(draw.LineStyle{Color: grey, Width: 0.6}, []vg.Point{point, edge})
				}
				l.canvas.FillText(sty, centre, name)
				l.taken = append(l.taken, box)
				return
			}
		}
	}
}
