// Pion measures the mass of a pion in quenched QCD. It makes gauge fields with a
// heat bath, solves for a Wilson or clover quark on each, and plots the effective
// mass with jackknife errors.
//
//	go run ./examples/pion --grid 8.8.8.24 --count 100 --kappa 0.15
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"

	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/solver"
)

// Updates of the heat bath, before the first measurement and between two.
const warmUp, spacing, overrelaxations = 100, 20, 4

// correlator returns that of a pion at rest from the origin, for the times 0 to T/2.
// It is the mean of both directions in time.
func correlator(u *lattice.Field, action qcd.Action) ([]float64, error) {
	g := u.Grid()
	d, err := qcd.NewDirac(u, action, lattice.Single)
	if err != nil {
		return nil, err
	}
	defer d.Free()
	x, b := lattice.Must(d.NewField()), lattice.Must(d.NewField())
	s, err := d.NewBiCGSTAB(x, b)
	if err != nil {
		return nil, err
	}
	defer s.Free()

	source := lattice.Must(g.NewField(expr.Real, lattice.Single))
	source.Set(lattice.Must(qcd.Point(g, 0, 0, 0, 0)))
	q := lattice.Must(g.NewField(d.PropagatorShape(), lattice.Single))
	if _, err := s.Propagator(context.Background(), q, source, solver.Goal{Tolerance: 1e-6}); err != nil {
		return nil, err
	}
	c := qcd.Meson(q, q, []qcd.GammaPair{{Sink: expr.Gamma5, Source: expr.Gamma5}}, nil)[0]
	folded := make([]float64, len(c)/2+1)
	for t := range folded {
		folded[t] = real(c[t]+c[(len(c)-t)%len(c)]) / 2
	}
	return folded, nil
}

// effectiveMass is m at any t, for one state: C(t) = A cosh m(t - T/2).
func effectiveMass(c []float64, t int) float64 {
	return math.Acosh((c[t-1] + c[t+1]) / (2 * c[t]))
}

// jackknife returns f of the mean of the samples, and its standard error, which
// comes from the means that leave one sample out.
func jackknife(samples [][]float64, f func(mean []float64) float64) (value, sigma float64) {
	n, sum := float64(len(samples)), make([]float64, len(samples[0]))
	for _, sample := range samples {
		floats.Add(sum, sample)
	}
	mean, values := make([]float64, len(sum)), make([]float64, len(samples))
	for i, sample := range samples {
		values[i] = f(floats.ScaleTo(mean, 1/(n-1), floats.SubTo(mean, sum, sample)))
	}
	return f(floats.ScaleTo(mean, 1/n, sum)), math.Sqrt((n - 1) * stat.PopVariance(values, nil))
}

// curve is points with error bars.
type curve struct {
	plotter.XYs
	plotter.YErrors
}

func (c curve) save(path, title string) error {
	bars, err := plotter.NewYErrorBars(c)
	if err != nil {
		return err
	}
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, "t / a", "a m (effective)"
	p.Add(plotter.NewGrid(), bars, lattice.Must(plotter.NewScatter(c)))
	p.X.Min, p.X.Max, p.Y.Min = 0, p.X.Max+1, 0
	return p.Save(16*vg.Centimeter, 10*vg.Centimeter, path)
}

func main() { process.Main(program) }

func program() {
	count := pflag.Int("count", 100, "gauge fields to measure")
	beta := pflag.Float64("beta", 6, "gauge coupling")
	kappa := pflag.Float64("kappa", 0.15, "hopping parameter, 1/(2m + 8)")
	csw := pflag.Float64("csw", 0, "clover coefficient; 0 gives Wilson quarks")
	out := pflag.String("out", "pion.png", "picture to write")
	flags := lattice.Must(lattice.ParseFlags(pflag.CommandLine, os.Args[1:], lattice.WithGrid(8, 8, 8, 24)))
	if *count < 2 || flags.Grid[3] < 4 {
		log.Fatal("an effective mass with errors needs 2 gauge fields and 4 times, or more")
	}
	g, err := lattice.NewWith(flags.Grid, flags.Options)
	if err != nil {
		log.Fatal(err)
	}
	if flags.ShowLayout {
		fmt.Println(g)
	}
	wilson := qcd.Wilson{Mass: 1/(2**kappa) - 4, Boundary: qcd.Antiperiodic}
	action := qcd.Action(wilson)
	if *csw != 0 {
		action = qcd.Clover{Wilson: wilson, Spatial: *csw, Temporal: *csw}
	}

	u := lattice.Must(qcd.NewGauge(g, lattice.Single))
	bath, err := qcd.NewHeatBath(u, *beta, g.NewRandom(1))
	if err != nil {
		log.Fatal(err)
	}
	bath.Run(warmUp, overrelaxations)
	samples := make([][]float64, *count)
	for i := range samples {
		bath.Run(spacing, overrelaxations)
		if samples[i], err = correlator(u, action); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("field %d: plaquette %.4f\n", i+1, qcd.Plaquette(u))
	}

	var masses curve
	for t := 1; t < len(samples[0])-1; t++ {
		m, sigma := jackknife(samples, func(c []float64) float64 { return effectiveMass(c, t) })
		fmt.Printf("t = %2d: mass %.3f ± %.3f\n", t, m, sigma)
		if !math.IsNaN(m + sigma) { // noise can bend a correlator the wrong way
			masses.XYs = append(masses.XYs, plotter.XY{X: float64(t), Y: m})
			masses.YErrors = append(masses.YErrors, struct{ Low, High float64 }{sigma, sigma})
		}
	}
	if process.Index() == 0 {
		title := fmt.Sprintf("Pion on %v, β = %g, κ = %g, csw = %g, %d fields", flags.Grid, *beta, *kappa, *csw, *count)
		if err := masses.save(*out, title); err != nil {
			log.Fatal(err)
		}
	}
	if flags.Profile {
		fmt.Println(g.Profile())
	}
}
