package datafile

import (
	"fmt"
	"regexp"

	"github.com/weft-hpc/weft/md/internal/valid"
	"github.com/weft-hpc/weft/md/snapshot"
)

var lennardJonesStyle = regexp.MustCompile(`^(lj|lj/cut(/(gpu|intel|kk|kk/device|kk/host|omp|opt))?)?$`)

// labelWord matches what LAMMPS takes as the name of a type.
var labelWord = regexp.MustCompile(`^[^\x00- #*0-9][^\x00- #]*$`)

func checkPairs(f *snapshot.Snapshot) error {
	switch {
	case len(f.Pairs) == 0:
		return nil
	case !lennardJonesStyle.MatchString(f.PairStyle):
		return fmt.Errorf("pair style %q does not take Lennard-Jones coefficients; use lj/cut", f.PairStyle)
	}
	incomplete := fmt.Errorf("the %d pairs must be every like pair or every pair of the %d types, sorted by I and then J",
		len(f.Pairs), f.Types)
	i, j := 1, 1
	for _, p := range f.Pairs {
		if p.I != i || p.J != j {
			return incomplete
		}
		if err := checkPair(p); err != nil {
			return err
		}
		if j++; j > f.Types || len(f.Pairs) == f.Types {
			i, j = i+1, i+1
		}
	}
	if i != f.Types+1 {
		return incomplete
	}
	return nil
}

func checkPair(p snapshot.Pair) error {
	if !valid.Finite(p.Epsilon, p.Sigma, p.Cutoff) || min(p.Epsilon, p.Sigma, p.Cutoff) < 0 {
		return fmt.Errorf("epsilon, sigma and cutoff of types %d and %d must be finite and not negative", p.I, p.J)
	}
	return nil
}
