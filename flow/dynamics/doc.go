// Package dynamics has molecular-dynamics modules for package flow, in reduced
// Lennard-Jones units. They need no lattice. Each [Run] starts from the atoms of an
// [FCC] crystal or of another run, so a scan is a fan or a chain of them:
//
//	w.Add("crystal", &dynamics.FCC{Cells: dynamics.Cells{5, 5, 5}, Density: 0.8442})
//	w.Add("hot", &dynamics.Run{Start: "crystal", Ensemble: dynamics.NVT, Temperature: 2, Steps: 5000, Output: "hot"})
//	w.Add("cool", &dynamics.Run{Start: "hot", Ensemble: dynamics.NVT, Temperature: 1, Steps: 5000, Output: "cool"})
//
// Each trajectory of the workflow is a replica with seeds of its own. See
// docs/flow-modules.md.
package dynamics

import "github.com/weft-hpc/weft/flow"

// Register names the modules MDynamics::FCC and MDynamics::Run.
func Register(r *flow.Registry) {
	flow.Register[FCC](r, "MDynamics::FCC")
	flow.Register[Run](r, "MDynamics::Run")
}
