package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/analysis"
	"github.com/weft-hpc/weft/md/h5md"
)

// quantity is a number that a thermo row has.
type quantity struct {
	name string
	unit h5md.Quantity
	of   func(*md.Thermo) float64
}

// scalars are each a column of the trajectory.
var scalars = []quantity{
	{"temperature", h5md.Temperature, func(t *md.Thermo) float64 { return t.Temperature }},
	{"potential", h5md.Energy, func(t *md.Thermo) float64 { return t.Potential }},
	{"kinetic", h5md.Energy, func(t *md.Thermo) float64 { return t.Kinetic }},
	{"total", h5md.Energy, func(t *md.Thermo) float64 { return t.Total }},
	{"pressure", h5md.Pressure, func(t *md.Thermo) float64 { return t.Pressure }},
	{"density", h5md.Density, func(t *md.Thermo) float64 { return t.Density }},
	{"volume", h5md.Volume, func(t *md.Thermo) float64 { return t.Volume }},
	{"conserved", h5md.Energy, func(t *md.Thermo) float64 { return t.Conserved }},
}

// anisotropy is the last of averaged.
const anisotropy = "pressure_anisotropy"

// averaged are the quantities that have a mean and an error.
var averaged = func() []quantity {
	list := slices.Clone(scalars[:len(scalars)-1])
	for i, axes := range []string{"xx", "yy", "zz", "xy", "xz", "yz"} {
		list = append(list, quantity{"pressure_" + axes, h5md.Pressure, func(t *md.Thermo) float64 { return t.PressureTensor[i] }})
	}
	// Unlike the components, this has an error in which their correlation is counted.
	return append(list, quantity{anisotropy, h5md.Pressure, func(t *md.Thermo) float64 {
		return t.PressureTensor[2] - (t.PressureTensor[0]+t.PressureTensor[1])/2
	}})
}()

// row is one of thermo output.
type row struct {
	md.Thermo
	MSD []float64 `json:",omitempty"`
}

func (r *row) values(quantities []quantity) (values []float64) {
	for _, q := range quantities {
		values = append(values, q.of(&r.Thermo))
	}
	return values
}

// historyRows bounds the rows that are kept for the plot.
const historyRows = 600

// statistics is all that a run gathers.
type statistics struct {
	Averages map[string]*analysis.Average
	RDF      *analysis.RDF
	Profile  *analysis.Profile
	// History has every Stride-th of the Rows so far.
	History      []row
	Rows, Stride int64
}

func newStatistics(f *flags, sim *md.Simulation) statistics {
	s := statistics{Averages: map[string]*analysis.Average{}, Stride: 1}
	for _, q := range averaged {
		s.Averages[q.name] = new(analysis.Average)
	}
	if f.gathersRDF() {
		s.RDF = newRDF(f, sim)
	}
	if f.slices > 0 {
		s.Profile = &analysis.Profile{Slices: int(f.slices)}
	}
	return s
}

func newRDF(f *flags, sim *md.Simulation) *analysis.RDF {
	longest := slices.MaxFunc(sim.Coefficients(), func(a, b md.Pair) int { return cmp.Compare(a.Cutoff, b.Cutoff) })
	return &analysis.RDF{Bins: int(f.bins), Range: cmp.Or(f.reach, longest.Cutoff)}
}

func (s *statistics) samples() int64 { return s.Averages[averaged[0].name].Samples }

func (s *statistics) sample(sim *md.Simulation) error {
	now := sim.Thermo()
	for _, q := range averaged {
		if t := &now.PressureTensor; q.name == anisotropy && sim.Box().Flat { // y takes the place of z
			t[1], t[2] = t[0], t[1]
		}
		s.Averages[q.name].Add(q.of(&now))
	}
	if s.Profile != nil {
		s.Profile.Sample(sim)
	}
	if s.RDF != nil {
		return s.RDF.Sample(sim)
	}
	return nil
}

func (s *statistics) remember(r row) {
	if len(s.History) == historyRows {
		for i := range historyRows / 2 {
			s.History[i] = s.History[2*i]
		}
		s.History, s.Stride = s.History[:historyRows/2], 2*s.Stride
	}
	if s.Rows%s.Stride == 0 {
		s.History = append(s.History, r)
	}
	s.Rows++
}

// result is a dataset under /analysis. Its values need a sample.
type result struct {
	h5md.Series
	values func() []float64
}

func (s *statistics) results(sim *md.Simulation) (list []result) {
	add := func(name string, unit h5md.Quantity, values func() []float64, shape ...int) {
		list = append(list, result{h5md.Series{Name: name, Shape: shape, Quantity: unit}, values})
	}
	types, _ := sim.Census()
	n := len(types)
	add("samples", h5md.Number, func() []float64 { return []float64{float64(s.samples())} })
	add("types", h5md.Number, func() []float64 { return each(n, func(i int) []float64 { return []float64{float64(types[i])} }) }, n)
	for _, q := range averaged {
		a := s.Averages[q.name]
		add("averages/"+q.name, q.unit, func() []float64 { return []float64{a.Mean(), a.Uncertainty()} }, 2)
	}
	if g := s.RDF; g != nil {
		add("rdf/r", h5md.Length, g.Distances, g.Bins)
		add("rdf/total", h5md.Number, g.Total, g.Bins)
		add("rdf/partial", h5md.Number, func() []float64 { return each(n*n, func(k int) []float64 { return g.Partial(k/n, k%n) }) }, n, n, g.Bins)
	}
	if p := s.Profile; p != nil {
		add("slices/position", h5md.Length, p.Positions, p.Slices)
		add("slices/density", h5md.Density, func() []float64 { return each(n, p.Density) }, n, p.Slices)
	}
	return list
}

// each joins so many parts.
func each(n int, part func(i int) []float64) (all []float64) {
	for i := range n {
		all = append(all, part(i)...)
	}
	return all
}

// estimate is a mean with its error, which one sample does not have.
type estimate struct {
	Mean  float64  `json:"mean"`
	Error *float64 `json:"error"`
}

func (e estimate) String() string {
	if e.Error == nil {
		return fmt.Sprintf("%16.8g", e.Mean)
	}
	return fmt.Sprintf("%16.8g ± %.2g", e.Mean, *e.Error)
}

func (s *statistics) estimates() map[string]estimate {
	all := map[string]estimate{}
	for name, a := range s.Averages {
		if e := a.Uncertainty(); !math.IsNaN(e) {
			all[name] = estimate{a.Mean(), &e}
		} else if a.Samples > 0 {
			all[name] = estimate{Mean: a.Mean()}
		}
	}
	return all
}
