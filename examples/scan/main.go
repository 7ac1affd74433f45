// Scan cools a Lennard-Jones liquid in steps, each from the end of the last, and
// prints its energy and pressure. It builds the workflow of scan.xml.
//
//	go run ./examples/scan
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/flow/dynamics"
	"github.com/weft-hpc/weft/lattice"
)

func scan() *flow.Workflow {
	w := &flow.Workflow{Registry: new(flow.Registry), RunID: "scan", Trajectories: flow.Range{End: 1, Step: 1},
		Databases: flow.Databases{Application: "scan/application.db", Result: "scan/results.db"}}
	dynamics.Register(w.Registry)
	start := "crystal"
	w.Add(start, &dynamics.FCC{Cells: dynamics.Cells{5, 5, 5}, Density: 0.86})
	for _, temperature := range []float64{3, 2, 1.5, 1.2, 0.9} {
		name := fmt.Sprint("T", temperature)
		w.Add(name, &dynamics.Run{Start: start, Ensemble: dynamics.NVT, Temperature: temperature, Cutoff: 3, Tail: true,
			Equilibration: 1000, Steps: 4000, Output: "scan/" + name})
		start = name
	}
	return w
}

func report(r flow.Report) (err error) {
	if r.Skipped {
		_, err = fmt.Printf("%-5s is complete\n", r.Module)
	} else if len(r.Notes) > 0 {
		_, err = fmt.Printf("%-5s %s\n", r.Module, strings.Join(r.Notes, ", "))
	}
	return err
}

func main() { process.Main(program) }

func program() {
	flags := lattice.Must(lattice.ParseFlags(pflag.CommandLine, os.Args[1:]))
	if err := scan().Run(context.Background(), flow.Options{Machine: flags.Options, Progress: report}); err != nil {
		log.Fatal(err)
	}
}
