package chart

import (
	"errors"
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/weft-hpc/weft/bench"
)

// Lengths are in pixels.
const (
	panelWidth, panelHeight = 540, 420
	margin, titleHeight     = 16, 36
)

var (
	ink, grey    = color.Gray{Y: 0x20}, color.Gray{Y: 0x70}
	blue, orange = color.RGBA{0x2f, 0x7e, 0xd0, 0xff}, color.RGBA{0xe0, 0x7a, 0x10, 0xff}
	// hues is for the curves of a panel.
	hues = []color.Color{blue, orange, color.RGBA{0x1f, 0xa3, 0x78, 0xff}, color.RGBA{0x94, 0x6c, 0xcc, 0xff}}
)

// Write draws results as a PNG. It has a roofline for each instruction set and precision,
// and the rate against size for each case that has three sizes or more. It is not collective.
func Write(w io.Writer, title string, results []bench.Result) error {
	// Of the whole suite it draws the part that all settings share, so that the panels compare.
	results = slices.DeleteFunc(slices.Clone(results), func(r bench.Result) bool { return r.Group > bench.Dynamics })
	panels := append(rooflines(results), sweeps(results)...)
	if len(panels) == 0 {
		return errors.New("there is nothing to draw: no case counts flops, and none has several sizes")
	}
	tiles := draw.Tiles{Cols: min(3, len(panels)), PadX: 1.5 * margin, PadY: 1.5 * margin,
		PadLeft: margin, PadRight: margin, PadBottom: margin, PadTop: margin + titleHeight}
	if len(panels) == 4 {
		tiles.Cols = 2
	}
	tiles.Rows = (len(panels) + tiles.Cols - 1) / tiles.Cols
	canvas := vgimg.NewWith(vgimg.UseWH(vg.Length(tiles.Cols*panelWidth), vg.Length(tiles.Rows*panelHeight+titleHeight)), vgimg.UseDPI(int(vg.Inch)))
	page := draw.New(canvas)
	page.FillText(style(20, ink), vg.Point{X: margin, Y: page.Max.Y - titleHeight}, title)
	for i, p := range panels {
		p.Draw(tiles.At(page, i%tiles.Cols, i/tiles.Cols))
	}
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

// groups splits results by a key, in the order in which the keys appear.
func groups[K comparable](results []bench.Result, key func(*bench.Result) K) (list [][]bench.Result) {
	index := map[K]int{}
	for _, r := range results {
		k := key(&r)
		if _, known := index[k]; !known {
			index[k], list = len(list), append(list, nil)
		}
		list[index[k]] = append(list[index[k]], r)
	}
	return list
}

// setting is what the results on one roofline or one curve share.
type setting struct {
	simd      string
	precision bench.Precision
}

func settingOf(r *bench.Result) setting { return setting{r.SIMD, r.Precision} }

func caseOf(r *bench.Result) bench.Case { return r.Case }

func style(size vg.Length, c color.Color) text.Style {
	return text.Style{Color: c, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: text.Plain{Fonts: font.DefaultCache}}
}

// newPanel returns a plot with logarithmic axes.
func newPanel(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.Title.TextStyle.Font, p.Title.Padding = title, style(16, ink).Font, 8
	p.X.Label.Text, p.Y.Label.Text = x, y
	for _, a := range []*plot.Axis{&p.X, &p.Y} {
		a.Label.TextStyle.Font, a.Tick.Label.Font, a.Label.Padding, a.Padding = style(14, ink).Font, style(12, ink).Font, 6, 0
		a.Scale, a.Tick.Marker = plot.LogScale{}, logTicks(10, []float64{1, 3}, decimal)
		a.LineStyle = draw.LineStyle{Color: grey, Width: 1}
		a.Tick.LineStyle, a.Tick.Length = a.LineStyle, 4
	}
	faint := draw.LineStyle{Color: color.Gray{Y: 0xe8}, Width: 1}
	p.Add(&plotter.Grid{Vertical: faint, Horizontal: faint})
	return p
}

// logTicks marks some multiples of each power of a base.
func logTicks(base float64, multiples []float64, label func(float64) string) plot.Ticker {
	return plot.TickerFunc(func(lo, hi float64) (ticks []plot.Tick) {
		for n := math.Floor(math.Log(lo) / math.Log(base)); math.Pow(base, n) <= hi; n++ {
			for _, m := range multiples {
				if x := m * math.Pow(base, n); lo <= x && x <= hi {
					ticks = append(ticks, plot.Tick{Value: x, Label: label(x)})
				}
			}
		}
		return ticks
	})
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 32) }
