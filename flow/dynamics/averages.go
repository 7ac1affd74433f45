package dynamics

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/weft-hpc/weft/internal/hdf5"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/analysis"
)

// Series is the samples of one quantity, with their mean and its block error.
type Series struct {
	analysis.Average
	Values []float64
}

func (s Series) String() string { return fmt.Sprintf("%.5g ± %.2g", s.Mean(), s.Uncertainty()) }

// Averages is the object that has what a run has measured, in every process. The
// quantities are those of [md.Thermo].
type Averages struct {
	Temperature, Potential, Total, Pressure, Density Series
}

// Free drops the samples.
func (a *Averages) Free() { *a = Averages{} }

// quantities names them in a file, in the order of series and of add.
var quantities = [...]string{"temperature", "potential", "total", "pressure", "density"}

func (a *Averages) series() [len(quantities)]*Series {
	return [...]*Series{&a.Temperature, &a.Potential, &a.Total, &a.Pressure, &a.Density}
}

func (a *Averages) add(t md.Thermo) {
	for i, x := range [len(quantities)]float64{t.Temperature, t.Potential, t.Total, t.Pressure, t.Density} {
		s := a.series()[i]
		s.Add(x)
		s.Values = append(s.Values, x)
	}
}

const formatVersion = 1

func (a *Averages) write(path string, parameters []md.Parameter) error {
	f, err := hdf5.CreatePlain(path)
	if err != nil {
		return err
	}
	var settings []string
	for _, p := range parameters {
		settings = append(settings, p.Name+" = "+p.Value)
	}
	err = cmp.Or(f.SetInts("/", "weft_dynamics_format", formatVersion), f.SetStrings("/", "parameters", settings...))
	for i, s := range a.series() {
		name := "/" + quantities[i]
		err = cmp.Or(err, hdf5.WriteArray(f, name, []int{len(s.Values)}, s.Values),
			f.SetFloat(name, "mean", s.Mean()), f.SetFloat(name, "error", s.Uncertainty()))
	}
	if err := cmp.Or(err, f.Close()); err != nil {
		return fmt.Errorf("cannot write %s: %w", filepath.Base(path), err)
	}
	return nil
}
