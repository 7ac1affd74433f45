package h5md

// Units is the system of units that the caller's numbers are in.
type Units uint8

// The systems of units, as LAMMPS defines lj, real and metal.
const (
	// Reduced has sigma, epsilon, the mass and Boltzmann's constant equal to 1.
	Reduced Units = iota
	// Real is Å, fs, g/mol, kcal/mol, K and atm.
	Real
	// Metal is Å, ps, g/mol, eV, K and bar.
	Metal
)

const lengthUnit = "Angstrom"

// unitSystem holds H5MD unit strings. Those of time, velocity and force must
// be among the few that MDAnalysis knows.
type unitSystem struct {
	name, note                    string
	time, velocity, force         string
	mass                          string
	energy, temperature, pressure string
	flatPressure                  string
	forceScale                    float64 // stored force per given force
}

var unitSystems = [...]unitSystem{
	Reduced: {
		name: "lj",
		note: "Reduced units, labelled as sigma = 1 Angstrom, tau = 1 ps, epsilon = 1 kJ/mol and so m = 100 g/mol. No number is changed.",
		time: "ps", velocity: "Angstrom ps-1", force: "kJ mol-1 Angstrom-1", mass: "100 g mol-1",
		energy: "kJ mol-1", temperature: "120.27235504 K", pressure: "kJ mol-1 Angstrom-3",
		flatPressure: "kJ mol-1 Angstrom-2", forceScale: 1,
	},
	Real: {
		name: "real",
		note: "No number is changed.",
		time: "fs", velocity: "Angstrom fs-1", force: "kcal mol-1 Angstrom-1", mass: "g mol-1",
		energy: "kcal mol-1", temperature: "K", pressure: "atm",
		flatPressure: "atm Angstrom", forceScale: 1,
	},
	Metal: {
		name: "metal",
		note: "Forces are multiplied by 96.48533212331 (kJ/mol per eV), since MDAnalysis refuses eV. No other number is changed.",
		time: "ps", velocity: "Angstrom ps-1", force: "kJ mol-1 Angstrom-1", mass: "g mol-1",
		energy: "eV", temperature: "K", pressure: "bar",
		flatPressure: "bar Angstrom", forceScale: 96.48533212331,
	},
}
