package datafile

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/weft-hpc/weft/md/snapshot"
)

// TestReferenceFiles reads files that other tools wrote, and compares a direct
// sum over pairs with the energy that LAMMPS finds for them.
func TestReferenceFiles(t *testing.T) {
	const folder = "../../../shared/reference/datafiles"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("the reference files are not beside the repository")
	}
	for _, c := range []struct {
		name, units                       string
		epsilon, sigma, cutoff, potential float64 // epsilon 0: the file's coefficients
	}{
		{"write_data_lj_binary", "lj", 0, 0, 4, -1.37228351583},
		{"write_data_calphy", "metal", 0.4, 2.3, 5, -2.8692987321},
		{"ase_conf1", "", 0.4, 2.3, 5, -1.98198926868},
		{"cnt_blank_title", "", 0.5, 1.25, 4, -0.867207480958},
		{"ovito_triclinic_velocities", "", 0.1, 3.8, 9, -0.749786414149},
		{"handwritten_masses_after_atoms", "", 1, 1, 2.5, -0.0615234375},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, err := Read(filepath.Join(folder, c.name+".data"))
			if err != nil {
				t.Fatal(err)
			}
			got := potential(f, c.cutoff, func(i, j int) (epsilon, sigma float64) {
				if c.epsilon != 0 {
					return c.epsilon, c.sigma
				}
				a, b := f.Pairs[f.Type[i]-1], f.Pairs[f.Type[j]-1]
				return math.Sqrt(a.Epsilon * b.Epsilon), math.Sqrt(a.Sigma * b.Sigma)
			})
			if math.Abs(got-c.potential) > 1e-10 || f.Units != c.units {
				t.Errorf("got potential %.12g in units %q, want %.12g in %q", got, f.Units, c.potential, c.units)
			}
		})
	}
}

// potential returns the Lennard-Jones energy per atom.
func potential(f *snapshot.Snapshot, cutoff float64, coefficients func(i, j int) (epsilon, sigma float64)) float64 {
	lx, ly, lz := f.Hi[0]-f.Lo[0], f.Hi[1]-f.Lo[1], f.Hi[2]-f.Lo[2]
	reach := math.Ceil(cutoff / min(lx, ly, lz))
	sum := 0.0
	for a := -reach; a <= reach; a++ {
		for b := -reach; b <= reach; b++ {
			for c := -reach; c <= reach; c++ {
				x, y, z := a*lx+b*f.Tilt[0]+c*f.Tilt[1], b*ly+c*f.Tilt[2], c*lz
				for i, p := range f.Position {
					for j, q := range f.Position {
						dx, dy, dz := q[0]+x-p[0], q[1]+y-p[1], q[2]+z-p[2]
						if r2 := dx*dx + dy*dy + dz*dz; r2 > 0 && r2 < cutoff*cutoff {
							epsilon, sigma := coefficients(i, j)
							s6 := math.Pow(sigma/math.Sqrt(r2), 6)
							sum += 2 * epsilon * s6 * (s6 - 1)
						}
					}
				}
			}
		}
	}
	return sum / float64(len(f.ID))
}
