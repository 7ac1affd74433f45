// Spectrum computes the mesons of free light and strange domain-wall quarks, from a
// point and a Z2 source. It builds the workflow of spectrum.xml, and adds a module of
// its own that prints the pseudoscalar correlators.
//
//	go run ./examples/spectrum --grid 8.8.8.16
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/flow/hadrons"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

func spectrum(grid []int) *flow.Workflow {
	w := &flow.Workflow{Registry: new(flow.Registry), RunID: "spectrum", Trajectories: flow.Range{End: 1, Step: 1}, Grid: grid,
		Databases: flow.Databases{Result: "spectrum/results.db"}}
	hadrons.Register(w.Registry)
	w.Add("gauge", &hadrons.UnitGauge{})
	w.Add("point", &hadrons.PointSource{})
	w.Add("z2", &hadrons.Z2Source{})
	w.Add("sink", &hadrons.ScalarPointSink{})

	sources := []string{"point", "z2"}
	for i, flavour := range []string{"l", "s"} {
		w.Add("action_"+flavour, &hadrons.DWF{Gauge: "gauge", Ls: 8, Mass: []float64{0.02, 0.1}[i], M5: 1, Boundary: hadrons.Antiperiodic})
		w.Add("cg_"+flavour, &hadrons.RBPrecCG{Action: "action_" + flavour, MaxIteration: 10000, Residual: 1e-8})
		for _, source := range sources {
			w.Add("quark_"+source+"_"+flavour, &hadrons.GaugeProp{Source: source, Solver: "cg_" + flavour})
		}
	}
	table := new(Table)
	for _, source := range sources {
		for _, pair := range []string{"ll", "ls", "ss"} {
			quark, name := "quark_"+source+"_", source+"_"+pair
			w.Add("meson_"+name, &hadrons.Meson{Q1: quark + pair[:1], Q2: quark + pair[1:], Gammas: hadrons.AllGammas(), Sink: "sink", Output: "spectrum/" + name})
			table.Mesons = append(table.Mesons, "meson_"+name)
		}
	}
	w.Add("table", table)
	return w
}

// Table prints the pseudoscalar correlator of each contraction.
type Table struct {
	Mesons []string `xml:"mesons"`
}

// Plan implements [flow.Module].
func (m *Table) Plan(p *flow.Plan) (_ flow.Task, err error) {
	mesons := make([]*hadrons.Correlators, len(m.Mesons))
	for i, name := range m.Mesons {
		if mesons[i], err = flow.Need[*hadrons.Correlators](p, name); err != nil {
			return nil, err
		}
	}
	pseudoscalar := slices.Index(hadrons.AllGammas(), qcd.GammaPair{Sink: expr.Gamma5, Source: expr.Gamma5})
	return func(context.Context, *flow.Run) error {
		for i, name := range m.Mesons {
			fmt.Printf("%-14s", name)
			correlator := mesons[i].Records[pseudoscalar]
			for _, z := range correlator[:len(correlator)/2+1] {
				fmt.Printf("  %.4e", real(z))
			}
			fmt.Println()
		}
		return nil
	}, nil
}

func main() { process.Main(program) }

func program() {
	flags := lattice.Must(lattice.ParseFlags(pflag.CommandLine, os.Args[1:], lattice.WithGrid(4, 4, 4, 8)))
	if err := spectrum(flags.Grid).Run(context.Background(), flow.Options{Machine: flags.Options}); err != nil {
		log.Fatal(err)
	}
}
