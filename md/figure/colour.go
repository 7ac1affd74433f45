package figure

import (
	"image"
	"image/color"
)

var (
	black, white = color.RGBA{A: 0xff}, color.RGBA{0xff, 0xff, 0xff, 0xff}

	// hues starts with blue and orange, which the colour-blind can tell apart.
	hues = [...]color.RGBA{
		{0x2f, 0x7e, 0xd0, 0xff}, {0xf0, 0x8a, 0x1c, 0xff}, {0x1f, 0xa3, 0x78, 0xff}, {0xd6, 0x3c, 0x4a, 0xff},
		{0x94, 0x6c, 0xcc, 0xff}, {0x9c, 0x6b, 0x45, 0xff}, {0x4c, 0xc3, 0xdc, 0xff}, {0xb8, 0xb8, 0x2a, 0xff},
	}
)

func hue(number int) color.RGBA { return hues[number%len(hues)] }

// mix returns the colour that lies a share of the way from a to b.
func mix(a, b color.RGBA, share float64) color.RGBA {
	between := func(a, b uint8) uint8 { return uint8(float64(a) + share*(float64(b)-float64(a)) + 0.5) }
	return color.RGBA{between(a.R, b.R), between(a.G, b.G), between(a.B, b.B), 0xff}
}

// paletted reduces a picture to greys and the tints and shades of the hues, which are
// nearly all that it has. That makes the file about a third of the size.
func paletted(picture image.Image) *image.Paletted {
	const greys, tints, shades = 32, 10, 18
	var palette color.Palette
	for i := range greys {
		palette = append(palette, mix(white, black, float64(i)/(greys-1)))
	}
	for _, h := range hues {
		for i := range tints {
			palette = append(palette, mix(h, white, float64(i)/tints))
		}
		for i := range shades {
			palette = append(palette, mix(h, black, float64(i+1)/(shades+4)))
		}
	}
	out := image.NewPaletted(picture.Bounds(), palette)
	nearest := map[color.Color]uint8{}
	for y := range out.Rect.Dy() {
		for x := range out.Rect.Dx() {
			c := picture.At(x, y)
			index, known := nearest[c]
			if !known {
				index = uint8(palette.Index(c))
				nearest[c] = index
			}
			out.SetColorIndex(x, y, index)
		}
	}
	return out
}
