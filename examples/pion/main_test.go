package main

import (
	"image/png"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

// On the unit field the lightest pion is two quarks at rest, each of energy ln(1 + m).
func TestFreePion(t *testing.T) {
	const mass = 0.5
	u := lattice.Must(qcd.NewGauge(lattice.Must(lattice.New([]int{2, 2, 2, 32})), lattice.Single))
	c, err := correlator(u, qcd.Wilson{Mass: mass, Boundary: qcd.Antiperiodic})
	if err != nil {
		t.Fatal(err)
	}
	for time := 8; time < 12; time++ {
		if got, want := effectiveMass(c, time), 2*math.Log(1+mass); !(math.Abs(got-want) < 1e-3) {
			t.Errorf("the mass at time %d is %g, want %g", time, got, want)
		}
	}
}

func TestJackknifeOfMeanIsStandardError(t *testing.T) {
	values := []float64{3, 1, 4, 1, 5, 9}
	var samples [][]float64
	for _, v := range values {
		samples = append(samples, []float64{0, v})
	}
	value, sigma := jackknife(samples, func(mean []float64) float64 { return mean[1] })
	mean, deviation := stat.MeanStdDev(values, nil)
	if want := stat.StdErr(deviation, float64(len(values))); !(math.Abs(value-mean)+math.Abs(sigma-want) < 1e-14) {
		t.Errorf("got %g ± %g, want %g ± %g", value, sigma, mean, want)
	}
}

func TestProgramDrawsPicture(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("other processors are tested under an emulator, which is slow")
	}
	path := filepath.Join(t.TempDir(), "pion.png")
	os.Args = []string{"pion", "--grid", "4.4.4.8", "--count", "2", "--kappa", "0.12", "--threads", "1", "--out", path}
	main()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	if _, err := png.Decode(file); err != nil {
		t.Error(err)
	}
}
