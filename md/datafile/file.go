package datafile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
)

const (
	maxAtoms = math.MaxInt32
	maxTypes = 1 << 16
)

// Pair holds the Lennard-Jones coefficients between the atom types I <= J.
type Pair struct {
	I, J           int
	Epsilon, Sigma float64
	// Cutoff is 0 if the file gives none.
	Cutoff float64
}

// File is the content of a data file. Its per-atom slices have one length and
// are in the order of increasing id.
type File struct {
	// Units is the word after "units =" in the title, in lower case, or "".
	Units string
	// Lo and Hi are the bounds of the box.
	Lo, Hi [3]float64
	// Tilt holds the tilt factors xy, xz and yz.
	Tilt [3]float64
	// Types is the number of atom types.
	Types int
	// Mass is indexed by type-1. It is nil without a Masses section.
	Mass []float64
	// PairStyle is the first word of the comment on Pair Coeffs or PairIJ
	// Coeffs, in lower case, or "".
	PairStyle string
	// Pairs holds either every like pair or every pair, sorted by I and then J.
	// It is nil without coefficients, and for a style other than lj/cut and its
	// accelerated forms, since their numbers mean something else.
	Pairs []Pair

	ID []int64
	// Type counts from 1.
	Type []int32
	// Position is as the file gives it, which may be outside the box.
	Position [][3]float64
	// Image is nil without image flags.
	Image [][3]int32
	// Velocity is nil without a Velocities section.
	Velocity [][3]float64
}

var lennardJonesStyle = regexp.MustCompile(`^(lj|lj/cut(/(gpu|intel|kk|kk/device|kk/host|omp|opt))?)?$`)

func (p Pair) check() error {
	if !finite(p.Epsilon, p.Sigma, p.Cutoff) || min(p.Epsilon, p.Sigma, p.Cutoff) < 0 {
		return fmt.Errorf("epsilon, sigma and cutoff of types %d and %d must be finite and not negative", p.I, p.J)
	}
	return nil
}

func checkMass(mass float64) error {
	if !finite(mass) || mass <= 0 {
		return fmt.Errorf("mass %g must be positive and finite", mass)
	}
	return nil
}

func checkBounds(axis int, lo, hi float64) error {
	if hi <= lo {
		return fmt.Errorf("%chi %g must be greater than %[1]clo %[3]g", "xyz"[axis], hi, lo)
	}
	if !finite(hi - lo) {
		return errors.New("the length of the box is not finite")
	}
	return nil
}

func finite(values ...float64) bool {
	for _, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return false
		}
	}
	return true
}
