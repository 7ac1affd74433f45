// Package analysis gathers statistics while a simulation runs: means with block
// errors, g(r) and density profiles.
//
//	rdf := analysis.RDF{Bins: 100, Range: 2.5}
//	sim.Observe(100, func() error { return rdf.Sample(sim) })
//
// The exported fields of each type are its whole state, so encoding/json can save
// one with a checkpoint. Under MPI sampling is collective, and every process has
// the result.
package analysis
