package main

import (
	"math"
	"os"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/mathext"

	"github.com/weft-hpc/weft/lattice"
)

// onsager returns the energy of a site of the infinite lattice.
func onsager(temperature float64) float64 {
	b := 2 / temperature
	k, tanh := 2*math.Tanh(b)/math.Cosh(b), math.Tanh(b)
	return -(1 + 2/math.Pi*(2*tanh*tanh-1)*mathext.CompleteK(k*k)) / tanh
}

// The correlation length is about 4 at most, so 64² is as good as infinite.
func TestOnsager(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("other processors are tested under an emulator, which is slow")
	}
	for _, temperature := range []float64{2, 2.6} {
		got, sigma := energy(64, 750, temperature, 1, lattice.Options{Threads: 1})
		want := onsager(temperature)
		t.Logf("T = %g: %.5f ± %.5f, Onsager %.5f", temperature, got, sigma, want)
		if !(math.Abs(got-want) < 3*sigma && sigma < 7e-4) {
			t.Errorf("T = %g: want agreement within 3σ, and σ below 0.0007", temperature)
		}
	}
}

func Example() {
	os.Args = []string{"ising", "--size", "8", "--block", "2", "--temperatures", "0.1"}
	main()
	// Output: T = 0.1: energy -2.0000 ± 0.0000
}
