package peer

import (
	"math"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/md/snapshot"
)

func TestParseLAMMPS(t *testing.T) {
	const output = "LAMMPS (1 Jan 2030 - Update 2)\r\n" +
		"Loop time of 1.23456 on 1 procs\r\n" +
		"Last step: 0.75 -5.7266463324999281 1.125 4e-1\r\n"
	want := Result{Version: "1 Jan 2030 - Update 2", Seconds: 1.23456,
		Temperature: 0.75, Potential: -5.7266463324999281, Kinetic: 1.125, Pressure: 0.4}
	if got, err := parseLAMMPS(output); err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	for _, c := range []struct{ old, new, want string }{
		{"Loop", "Lap", `no line that starts with "Loop time of "`},
		{" 4e-1", "", "in place of 4 numbers"},
		{"0.75", "-nan", `"-nan" in place of a finite number`},
		{"0.75", "inf", `"inf" in place of a finite number`},
	} {
		if _, err := parseLAMMPS(strings.Replace(output, c.old, c.new, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got error %v, want %s", err, c.want)
		}
	}
}

func TestParseGROMACS(t *testing.T) {
	const (
		log      = "GROMACS version:  2030.1\nPrecision:  mixed\nSIMD instructions:  AVX_512\n\nPerformance:   86.400   0.278\n"
		energies = "0.0 1 2 3\n10.8 -49.8 13.446 418.9428\n"
	)
	// A reduced time of 5 is 10.782 ps, and a reduced pressure of 1 is 418.94 bar.
	job := Job{System: &snapshot.Snapshot{ID: make([]int64, 10)}, Cutoff: 2.5, TimeStep: 0.005, Steps: 1000}
	got, err := parseGROMACS(job, log, energies)
	if err != nil {
		t.Fatal(err)
	}
	compare(t, got, Result{Temperature: 1, Potential: -5, Kinetic: 1.35, Pressure: 1}, 1e-5)
	if math.Abs(got.Seconds-10.782) > 1e-3 || got.Version != "2030.1" ||
		!strings.Contains(got.Settings, "mixed precision, AVX_512") || !strings.Contains(got.Settings, "radius 2.8 sigma") {
		t.Errorf("got %+v", got)
	}
	if _, err := parseGROMACS(job, log, ""); err == nil {
		t.Error("an empty table of energies was accepted")
	}
}

func TestComplaint(t *testing.T) {
	for output, want := range map[string]string{
		"banner\nERROR: atoms were lost\nat step 3\n":      "ERROR: atoms were lost at step 3",
		"banner\n\nFatal error:\nsmall\n  box\n\nadvice\n": "Fatal error: small box",
		"a library\nis missing\n":                          "a library is missing",
	} {
		if got := string(complaint([]byte(output))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
