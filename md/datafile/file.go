package datafile

import (
	"errors"
	"fmt"
	"math"
	"regexp"

	"github.com/weft-hpc/weft/md/snapshot"
)

const (
	maxAtoms = math.MaxInt32
	maxTypes = 1 << 16
)

var lennardJonesStyle = regexp.MustCompile(`^(lj|lj/cut(/(gpu|intel|kk|kk/device|kk/host|omp|opt))?)?$`)

// labelWord matches what LAMMPS takes as the name of a type.
var labelWord = regexp.MustCompile(`^[^\x00- #*0-9][^\x00- #]*$`)

func checkPair(p snapshot.Pair) error {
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
