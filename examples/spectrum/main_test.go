package main

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/lattice"
)

// A result counts as complete only if the same parameters have made it.
func TestTheProgramMakesTheResultsOfTheXML(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("an emulated processor has no libhdf5")
	}
	path, built := lattice.Must(filepath.Abs("spectrum.xml")), spectrum([]int{2, 2, 2, 4})
	t.Chdir(t.TempDir())
	os.Args = []string{"spectrum", "--threads", "1", "--grid", "2.2.2.4"}
	main()
	w := lattice.Must(flow.Load(path, built.Registry))
	w.Grid = built.Grid
	job := lattice.Must(w.Plan(t.Context(), flow.Options{}))
	defer job.Close()
	if tally, err := job.Check(t.Context()); err != nil || tally != (flow.Tally{Results: 6, Complete: 6}) {
		t.Errorf("the XML finds %+v (%v)", tally, err)
	}
}
