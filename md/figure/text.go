package figure

import (
	"fmt"
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	headingSize, labelSize, tickSize = 17, 15, 13

	legendRows, legendRow, keyWidth = 3, 19, 22
	// longestText bounds the search for what fits, in characters.
	longestText = 300
)

func style(size vg.Length) text.Style {
	return text.Style{
		Color:   color.Gray{Y: 0x20},
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		YAlign:  draw.YCenter,
		Handler: text.Plain{Fonts: font.DefaultCache},
	}
}

// fit returns s on one line, cut short if it is wider than room. A character that the
// font lacks would vanish, so it becomes a box.
func fit(sty text.Style, s string, room vg.Length) string {
	runes := []rune(strings.Join(strings.Fields(s), " "))
	face := font.DefaultCache.Lookup(sty.Font, sty.Font.Size).Face
	for i, r := range runes {
		if glyph, _ := face.GlyphIndex(nil, r); glyph == 0 {
			runes[i] = '□'
		}
	}
	s = string(runes)
	for n := min(len(runes), longestText); n > 0 && sty.Width(s) > room; n-- {
		s = string(runes[:n-1]) + "…"
	}
	return s
}

func write(c draw.Canvas, sty text.Style, at vg.Point, s string, room vg.Length) {
	c.FillText(sty, at, fit(sty, s, room))
}

// An entry is one item of a legend.
type entry struct {
	name string
	key  plot.Thumbnailer
}

// drawHeading draws a title and a legend across the top of c, where they hide nothing,
// and returns their height.
func drawHeading(c draw.Canvas, title string, legend []entry) vg.Length {
	const gap = 14
	room, sty := c.Size().X, style(tickSize+1)
	at := vg.Point{X: c.Min.X, Y: c.Max.Y - headingSize/2}
	title = fit(style(headingSize), title, room)
	c.FillText(style(headingSize), at, title)

	// A short legend shares the line of the title.
	widths, total := make([]vg.Length, len(legend)), vg.Length(-gap)
	for i := range legend {
		legend[i].name = fit(sty, legend[i].name, room/2)
		widths[i] = keyWidth + 5 + sty.Width(legend[i].name)
		total += widths[i] + gap
	}
	rows := 0
	if at.X = c.Max.X; style(headingSize).Width(title)+2*gap+total <= room {
		at.X -= total
	}
	for i, e := range legend {
		more := fmt.Sprintf("and %d more", len(legend)-i)
		if rows == legendRows && i < len(legend)-1 && at.X+widths[i]+gap+sty.Width(more) > c.Max.X ||
			rows == legendRows && at.X+widths[i] > c.Max.X {
			c.FillText(sty, at, more)
			break
		}
		if at.X+widths[i] > c.Max.X+1 {
			at, rows = vg.Point{X: c.Min.X, Y: at.Y - legendRow}, rows+1
			if rows == 1 {
				at.Y -= 4
			}
		}
		e.key.Thumbnail(&draw.Canvas{Canvas: c.Canvas, Rectangle: vg.Rectangle{
			Min: vg.Point{X: at.X, Y: at.Y - legendRow/2 - 2}, Max: vg.Point{X: at.X + keyWidth, Y: at.Y + legendRow/2 - 2},
		}})
		c.FillText(sty, vg.Point{X: at.X + keyWidth + 5, Y: at.Y}, e.name)
		at.X += widths[i] + gap
	}
	return c.Max.Y - at.Y + legendRow
}
