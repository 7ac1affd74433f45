package main

import (
	"errors"
	"math"
	"runtime"
	"testing"

	"github.com/weft-hpc/weft/bench/peer"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/datafile"
	"github.com/weft-hpc/weft/simd"
)

// afterHundredSteps is what LAMMPS (22 Jul 2025) gives for each file in testdata,
// with a list that misses no pair. Weft made the files.
var afterHundredSteps = map[string]md.Thermo{
	"liquid":  {Temperature: 0.7993548922261582, Potential: -5.579452933135165, Kinetic: 1.1976049188888334, Pressure: 1.2570564296382822},
	"hot-gas": {Temperature: 10.2208948963852, Potential: -0.39939778887431976, Kinetic: 15.300679659888646, Pressure: 1.087634783588505},
	"droplet": {Temperature: 0.587750141465507, Potential: -4.493334246049049, Kinetic: 0.8795701417735559, Pressure: 0.00027345402297542155},
	"tiny":    {Temperature: 1.355695457781547, Potential: -5.117494830341379, Kinetic: 1.9699949620888104, Pressure: 3.798365481601831},
}

// difference returns the largest absolute difference of the measured values.
func difference(a, b md.Thermo) float64 {
	return max(math.Abs(a.Temperature-b.Temperature), math.Abs(a.Potential-b.Potential), math.Abs(a.Kinetic-b.Kinetic), math.Abs(a.Pressure-b.Pressure))
}

func TestMatchesLAMMPS(t *testing.T) {
	for _, target := range simd.Supported() {
		if target == simd.Go && runtime.GOARCH != "amd64" {
			continue // an interpreter under an emulator takes minutes
		}
		for precision, tolerance := range map[string]float64{"double": 1e-9, "mixed": 1e-4} {
			worst := 0.0
			for name, want := range afterHundredSteps {
				for _, ranks := range []string{"1x1x1", "1x1x2", "1x3x1", "2x2x2", "3x2x2"} {
					rows, _ := runJSON(t, "--input", "testdata/"+name+".data.gz", "--steps", "100", "--out", "none",
						"--simd", target.String(), "--precision", precision, "--decomposition", ranks)
					d := difference(rows[1], want)
					if worst = max(worst, d); !(d <= tolerance) {
						t.Errorf("%s, %v, %s, %s ranks: got %+v, want %+v", name, target, precision, ranks, rows[1], want)
					}
				}
			}
			t.Logf("%v, %s: the largest difference is %.1e", target, precision, worst)
		}
	}
}

func TestFiguresAreThoseOfLAMMPS(t *testing.T) {
	for name, want := range afterHundredSteps {
		system, err := datafile.Read("testdata/" + name + ".data.gz")
		if err != nil {
			t.Fatal(err)
		}
		r, err := peer.LAMMPS(t.Context(), peer.Job{System: system, Cutoff: 2.5, TimeStep: 0.005, Steps: 100}, peer.Exact)
		if errors.Is(err, peer.ErrNotInstalled) {
			t.Skip(err)
		}
		got := md.Thermo{Temperature: r.Temperature, Potential: r.Potential, Kinetic: r.Kinetic, Pressure: r.Pressure}
		if err != nil || !(difference(got, want) <= 1e-10) {
			t.Errorf("%s: LAMMPS gives %+v, %v; the table has %+v", name, got, err, want)
		}
	}
}
