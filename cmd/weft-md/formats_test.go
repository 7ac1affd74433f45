package main

import (
	"image/png"
	"math"
	"os"
	"strings"
	"testing"
)

// Each file that a run writes must start a run with the same energies.
func TestEveryOutputIsAnInput(t *testing.T) {
	needHDF5(t)
	for _, c := range []struct{ start, again string }{
		{"--input=testdata/tilted.data.gz,--ensemble=npt,--temperature=1,--pressure=3,--pdamp=0.3," + threePairs, ""},
		{"--input=testdata/argon.data.gz,--pair=1 1 0.0103 3.405", ""},
		{"--dimension=2,--cells=9x5,--fractions=1,--wall=y", "--dimension=2,--wall=y"},
	} {
		dir := t.TempDir() + "/"
		rows, _ := runJSON(t, append(strings.Split(c.start, ","), "--steps=60", "--every=30", "--thermo=30", "--write=position,velocity", "--msd", "--slices=4",
			"--out", dir+"h", "--checkpoint", dir+"c", "--xyz", dir+"x", "--write-data", dir+"d", "--plot", dir+"p")...)
		for _, from := range []struct {
			file, frame string
			row         int
		}{{"h", "-1", 2}, {"h", "1", 1}, {"x", "-1", 2}, {"x", "0", 0}, {"c", "-1", 2}, {"d", "-1", 2}} {
			args := []string{"--input", dir + from.file, "--frame", from.frame, "--steps=0", "--out=none"}
			for flag := range strings.SplitSeq(c.start+","+c.again, ",") {
				// XYZ has no coefficients, and a data file no boundaries.
				if from.file == "x" && (strings.HasPrefix(flag, "--pair") || strings.HasPrefix(flag, "--mix")) || from.file == "d" && flag != "" && strings.Contains(c.again, flag) {
					args = append(args, flag)
				}
			}
			if got, _ := runJSON(t, args...); !(difference(got[0], rows[from.row]) < 1e-10) {
				t.Errorf("%v gives %+v, want %+v", args, got[0], rows[from.row])
			}
		}
		picture, err := os.Open(dir + "p")
		if err == nil {
			_, err = png.Decode(picture)
			_ = picture.Close()
		}
		if err != nil {
			t.Error(err)
		}
	}
}

func TestChainsStartFromRestAtTheirTemperature(t *testing.T) {
	inEmptyFolder(t, nil)
	runJSON(t, strings.Fields("--dimension 2 --cells 6 --temperature 0 --steps 0 --out none --write-data cold")...)
	rows, end := runJSON(t, strings.Fields("--input cold --ensemble nvt --temperature 0.7 --steps 0 --sample 1 --out none")...)
	if a := end.Averages; math.Abs(rows[0].Temperature-0.7) > 1e-12 || a[anisotropy].Mean != a["pressure_yy"].Mean-a["pressure_xx"].Mean {
		t.Errorf("got %+v and %+v", rows, a)
	}
}
