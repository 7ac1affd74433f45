package peer

import (
	"bytes"
	"fmt"
	"math"

	"github.com/weft-hpc/weft/md/snapshot"
)

// GROMACS has no reduced units and tunes itself for real ones, so the fluid is
// given to it as argon.
const (
	argonSigma   = 0.3405 // nm
	argonEpsilon = 0.996  // kJ/mol
	argonMass    = 39.948 // u
)

// argonTau is the reduced unit of time in ps.
var argonTau = argonSigma * math.Sqrt(argonMass/argonEpsilon)

func gromacsFiles(job Job) map[string][]byte {
	cutoff := job.Cutoff * argonSigma
	// Energies are always computed at the first and the last step.
	never := (job.Steps/rebuildEvery + 1) * rebuildEvery
	return map[string][]byte{
		"job.g96": gromacsCoordinates(job.System),
		"job.top": fmt.Appendf(nil, gromacsTopology, argonMass, argonSigma, argonEpsilon, len(job.System.ID)),
		"job.mdp": fmt.Appendf(nil, gromacsParameters,
			job.TimeStep*argonTau, job.Steps, rebuildEvery, (job.Cutoff+skin)*argonSigma, cutoff, cutoff, never),
	}
}

const gromacsParameters = `integrator = md
dt = %v
nsteps = %d
continuation = yes
comm-mode = none
cutoff-scheme = Verlet
verlet-buffer-tolerance = -1
nstlist = %d
rlist = %v
vdwtype = cut-off
vdw-modifier = none
rvdw = %v
coulombtype = cut-off
rcoulomb = %v
nstcalcenergy = %d
nstenergy = 0
nstlog = 0
`

const gromacsTopology = `[ defaults ]
1 3

[ atomtypes ]
Ar %v 0 A %v %v

[ moleculetype ]
Ar 0

[ atoms ]
1 Ar 1 Ar Ar 1 0

[ system ]
Lennard-Jones fluid

[ molecules ]
Ar %d
`

// gromacsCoordinates writes the GROMOS-96 format, whose nine decimals keep all
// the digits of a float32 coordinate.
func gromacsCoordinates(s *snapshot.Snapshot) []byte {
	var b bytes.Buffer
	block := func(name string, rows [][3]float64, origin [3]float64, unit float64) {
		fmt.Fprintln(&b, name)
		for i, v := range rows {
			// The columns are fixed, so the numbers of residue and atom wrap.
			fmt.Fprintf(&b, "%5d Ar    Ar   %7d%15.9f%15.9f%15.9f\n", (i+1)%100_000, (i+1)%10_000_000,
				(v[0]-origin[0])*unit, (v[1]-origin[1])*unit, (v[2]-origin[2])*unit)
		}
		fmt.Fprintln(&b, "END")
	}
	fmt.Fprint(&b, "TITLE\nLennard-Jones fluid\nEND\n")
	block("POSITION", s.Position, s.Lo, argonSigma)
	if len(s.Velocity) > 0 {
		block("VELOCITY", s.Velocity, [3]float64{}, argonSigma/argonTau)
	}
	fmt.Fprintln(&b, "BOX")
	// The diagonal of the edges a, b and c, then ay az bx bz cx cy.
	for _, x := range []float64{s.Hi[0] - s.Lo[0], s.Hi[1] - s.Lo[1], s.Hi[2] - s.Lo[2], 0, 0, s.Tilt[0], 0, s.Tilt[1], s.Tilt[2]} {
		fmt.Fprintf(&b, "%15.9f", x*argonSigma)
	}
	fmt.Fprint(&b, "\nEND\n")
	return b.Bytes()
}
