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
	path, built := lattice.Must(filepath.Abs("scan.xml")), scan()
	t.Chdir(t.TempDir())
	os.Args = []string{"scan", "--threads", "1"}
	main()
	w := lattice.Must(flow.Load(path, built.Registry))
	job := lattice.Must(w.Plan(t.Context(), flow.Options{}))
	defer job.Close()
	if tally, err := job.Check(t.Context()); err != nil || tally != (flow.Tally{Results: 5, Complete: 5}) {
		t.Errorf("the XML finds %+v (%v)", tally, err)
	}
}
