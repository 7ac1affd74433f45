package lattice

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"slices"

	"gonum.org/v1/plot/palette/moreland"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice/internal/mesh"
)

// Across stands for a coordinate that runs across a picture.
const Across = -1

// Image draws a plane of a field of real numbers, one pixel to a site. The plane
// has a coordinate for each axis, of which two are [Across]; a 2-d grid needs
// none. The first of those runs down and the second to the right, as in a matrix.
//
// Colours go from black at the plane's least value, through red, to white at its
// greatest. Values that are not finite, and the sites that a half field lacks,
// are transparent.
func (f *Field) Image(plane ...int) (*image.NRGBA, error) {
	extents := f.grid.mesh.Extents
	if len(plane) == 0 {
		plane = []int{Across, Across}
	}
	var across []int
	inside := len(plane) == len(extents)
	for axis := 0; inside && axis < len(plane); axis++ {
		if inside = Across <= plane[axis] && plane[axis] < extents[axis]; plane[axis] == Across {
			across = append(across, axis)
		}
	}
	if !inside || len(across) != 2 {
		return nil, fmt.Errorf("%v is no plane of the grid %v: give a coordinate for each axis, and Across for two", plane, extents)
	}
	if f.Shape() != expr.Real {
		return nil, fmt.Errorf("cannot draw a field of %v: first set a real field to its Abs, Re or Norm2", f.Shape())
	}

	height, width, site := extents[across[0]], extents[across[1]], slices.Clone(plane)
	values, least, most := make([]float64, height*width), math.Inf(1), math.Inf(-1)
	for i := range values {
		if site[across[0]], site[across[1]] = i/width, i%width; f.has(site) {
			f.site(site, values[i:i+1], mesh.ToHost)
		} else {
			values[i] = math.NaN()
		}
	}
	process.Merge(values)
	for i := range values {
		if math.Abs(values[i]) <= math.MaxFloat64 {
			least, most = min(least, values[i]), max(most, values[i])
		}
	}
	scale := moreland.BlackBody()
	scale.SetMax(1)
	var colours []color.NRGBA
	for _, c := range scale.Palette(256).Colors() {
		colours = append(colours, color.NRGBAModel.Convert(c).(color.NRGBA))
	}
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i, x := range values {
		if least <= x && x <= most {
			picture.SetNRGBA(i%width, i/width, colours[int(0.5+255*((x/2-least/2)/max(most/2-least/2, math.SmallestNonzeroFloat64)))])
		}
	}
	return picture, nil
}

// SavePNG writes [Field.Image] to a file, replacing any that is there.
func (f *Field) SavePNG(path string, plane ...int) error {
	picture, err := f.Image(plane...)
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err = png.Encode(&file, picture); err == nil && process.Index() == 0 {
		err = os.WriteFile(path, file.Bytes(), 0o666)
	}
	return process.Agree(err)
}
