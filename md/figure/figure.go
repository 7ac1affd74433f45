package figure

import (
	"errors"
	"fmt"
	"image/png"
	"io"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/weft-hpc/weft/md/internal/valid"
	"github.com/weft-hpc/weft/md/snapshot"
)

// Curve is a line through points. It breaks where a value is not finite, and a point
// alone is a dot. A curve without a name is not in the legend.
type Curve struct {
	Name string
	X, Y []float64
}

// Panel is curves on common axes. All text is drawn as it is, with no markup.
type Panel struct {
	Title, XLabel, YLabel string
	Curves                []Curve
}

// Figure is a grid of panels.
type Figure struct {
	Title  string
	Panels []Panel
	// Atoms, unless nil, is drawn as one more panel. [Sample] gives enough of a large
	// system.
	Atoms *snapshot.Snapshot
	// Diameter is indexed by type-1. One that is missing or not positive is 1.
	Diameter []float64
}

// Lengths are in pixels.
const (
	cellWidth, cellHeight = 480, 390
	margin                = 14
	titleHeight           = 44

	maxPanels = 64
)

// Write draws f as a PNG. It is not collective.
func Write(w io.Writer, f *Figure) error {
	if err := f.check(); err != nil {
		return fmt.Errorf("cannot draw the figure: %w", err)
	}
	columns, rows := f.shape()
	width, height := vg.Length(columns*cellWidth+2*margin), vg.Length(rows*cellHeight+2*margin)
	top := height - margin
	if f.Title != "" {
		height += titleHeight
	}
	canvas := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(int(vg.Inch)))
	page := draw.New(canvas)
	write(page, style(22), vg.Point{X: 2 * margin, Y: height - margin - titleHeight/2}, f.Title, width-4*margin)

	// area returns so many cells from the one with the given number.
	area := func(number, cells int) draw.Canvas {
		x, y := margin+vg.Length(number%columns*cellWidth), top-vg.Length(number/columns*cellHeight)
		return draw.Canvas{Canvas: canvas, Rectangle: vg.Rectangle{
			Min: vg.Point{X: x + margin, Y: y - cellHeight + margin},
			Max: vg.Point{X: x + vg.Length(cells*cellWidth) - 1.5*margin, Y: y - margin/2},
		}}
	}
	// The axes of a column start at one x, and those of a row end at one y.
	plots := make([]*plot.Plot, len(f.Panels))
	indents, headings := make([]vg.Length, columns), make([]vg.Length, rows)
	for i, p := range f.Panels {
		c := area(i, 1)
		plots[i] = p.plot()
		indents[i%columns] = max(indents[i%columns], indent(plots[i], c))
		headings[i/columns] = max(headings[i/columns], drawHeading(c, p.Title, p.legend()))
	}
	for i, p := range plots {
		c := area(i, 1)
		p.Draw(draw.Crop(c, indents[i%columns]-indent(p, c), 0, 0, -headings[i/columns]))
	}
	if n := len(f.Panels); f.Atoms != nil {
		drawAtoms(area(n, columns-n%columns), canvas.Image(), f.Atoms, f.Diameter)
	}
	return png.Encode(w, paletted(canvas.Image()))
}

func indent(p *plot.Plot, c draw.Canvas) vg.Length { return p.DataCanvas(c).Min.X - c.Min.X }

// shape returns the size of the grid of panels. The atoms take what is left of its last row.
func (f *Figure) shape() (columns, rows int) {
	cells := len(f.Panels)
	if f.Atoms != nil {
		cells++
		if newView(f.Atoms).wide() {
			cells++
		}
	}
	switch {
	case cells == 4:
		columns = 2
	case cells == 7, cells == 8, cells > 9:
		columns = 4
	default:
		columns = min(cells, 3)
	}
	return columns, (cells + columns - 1) / columns
}

func (f *Figure) check() error {
	if len(f.Panels) == 0 && f.Atoms == nil {
		return errors.New("it has no panels and no atoms")
	}
	if len(f.Panels) > maxPanels {
		return fmt.Errorf("it has %d panels, and the most is %d", len(f.Panels), maxPanels)
	}
	for _, p := range f.Panels {
		for _, c := range p.Curves {
			if len(c.X) != len(c.Y) {
				return fmt.Errorf("curve %q of panel %q has %d values of X and %d of Y", c.Name, p.Title, len(c.X), len(c.Y))
			}
		}
	}
	s := f.Atoms
	if s == nil {
		return nil
	}
	if len(s.Type) != len(s.Position) {
		return fmt.Errorf("there are %d positions and %d types", len(s.Position), len(s.Type))
	}
	for _, t := range s.Type {
		if t < 1 || int(t) > s.Types {
			return fmt.Errorf("an atom has type %d; it must be from 1 to %d", t, s.Types)
		}
	}
	return valid.Box(s)
}
