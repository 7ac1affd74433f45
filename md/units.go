package md

import "fmt"

// Units is one of LAMMPS' systems of units.
type Units uint8

// The systems of units.
const (
	// LJ is reduced units, in which Boltzmann's constant is 1.
	LJ Units = iota
	// Real is Å, fs, g/mol, kcal/mol, K and atm.
	Real
	// Metal is Å, ps, g/mol, eV, K and bar.
	Metal
)

// unitSystem holds the conversion factors. They have LAMMPS' values, so that
// the two programs agree to rounding.
type unitSystem struct {
	name      string
	boltzmann float64 // energy per temperature
	energy    float64 // energy per mass*velocity²
	pressure  float64 // pressure per energy/volume
	timeStep  float64
}

var unitSystems = [...]unitSystem{
	LJ:    {"lj", 1, 1, 1, 0.005},
	Real:  {"real", 0.0019872067, 48.88821291 * 48.88821291, 68568.415, 1},
	Metal: {"metal", 8.617343e-5, 1.0364269e-4, 1.6021765e6, 0.001},
}

// ParseUnits returns the units that LAMMPS calls name.
func ParseUnits(name string) (Units, error) {
	for u, s := range unitSystems {
		if s.name == name {
			return Units(u), nil
		}
	}
	return 0, fmt.Errorf("units %q are not supported: use lj, real or metal", name)
}

func (u Units) String() string { return unitSystems[u].name }

// TimeStep returns the customary time step in these units.
func (u Units) TimeStep() float64 { return unitSystems[u].timeStep }
