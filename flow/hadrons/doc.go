// Package hadrons has the lattice QCD modules of Hadrons, for package flow: gauge
// fields, actions, solvers, sources, propagators, and meson and baryon contractions.
// They take Hadrons' options and write its files.
//
//	var registry flow.Registry
//	hadrons.Register(&registry)
//	w := flow.Workflow{Registry: &registry, RunID: "pion", Grid: []int{4, 4, 4, 8}}
//	w.Add("gauge", &hadrons.UnitGauge{})
//	w.Add("action", &hadrons.Wilson{Gauge: "gauge", Mass: 0.1})
//
// A module of your own can need or make the objects that pass between them, such
// as a [Gauge], a [Source] or a [Propagator]. See docs/flow-modules.md.
package hadrons
