package md

import (
	"fmt"
	"slices"
	"strings"
)

// Parameter is one of a run's settings, as text. Several may share a name.
type Parameter struct{ Name, Value string }

// Parameters returns the settings that decide the motion, with the defaults filled
// in. Of a [Form] they hold only a sample, and of Forces only the count.
func (s *Simulation) Parameters() []Parameter { return slices.Clone(s.parameters) }

func (s *system) parameters() (list []Parameter) {
	c := &s.config
	add := func(name string, value any) { list = append(list, Parameter{name, fmt.Sprint(value)}) }
	add("units", c.Units)
	add("dimensions", s.atoms.Box.Dimensions())
	for i, mass := range s.atoms.Mass {
		add("mass", fmt.Sprint(i+1, mass))
	}
	switch {
	case s.lennardJones():
		add("potential", "lennard-jones")
	case s.Form == nil:
		add("potential", strings.Join(strings.Fields(s.Formula), ""))
	default:
		_ = s.eachPair(func(_, _ int, cutoff float64) error {
			add("potential", fmt.Sprintf("U(%g) = %.9g", cutoff/2, s.evaluate(cutoff/2)))
			return nil
		})
	}
	for _, p := range s.pairs {
		add("pair", fmt.Sprint(p.I, p.J, p.Epsilon, p.Sigma, p.Cutoff))
	}
	add("shift", s.Shift)
	add("tail", s.Tail)
	for _, axis := range walled(s.atoms.Box) {
		add("wall", fmt.Sprintf("%c %v", "xyz"[axis], c.Wall))
	}
	if len(c.Forces) > 0 {
		add("forces", len(c.Forces))
	}
	add("dt", c.TimeStep)
	add("ensemble", c.Ensemble())
	if t := c.Thermostat; t != nil {
		add("temperature", t.Temperature)
		if add("tdamp", t.Damping); t.Kind == Langevin {
			add("seed", t.Seed)
		}
		if t.Ramp != nil {
			add("ramp", fmt.Sprint("to ", t.Ramp.Temperature, " at step ", t.Ramp.Step))
		}
	}
	if b := c.Barostat; b != nil {
		add("pressure", b.Pressure)
		add("pdamp", b.Damping)
	}
	add("precision", c.Precision)
	add("reproducible", c.Machine.Reproducible)
	return list
}

// Ensemble is what a simulation holds fixed, and how.
type Ensemble uint8

// The ensembles.
const (
	NVE Ensemble = iota
	NVT          // by a Nosé-Hoover chain
	LangevinNVT
	NPT
)

func (e Ensemble) String() string { return [...]string{"nve", "nvt", "langevin", "npt"}[e] }

// Ensemble returns the one that the thermostat and the barostat make.
func (c Config) Ensemble() Ensemble {
	switch {
	case c.Thermostat == nil:
		return NVE
	case c.Barostat != nil:
		return NPT
	case c.Thermostat.Kind == Langevin:
		return LangevinNVT
	}
	return NVT
}

// Contradiction is a setting that differs from that of a checkpoint.
type Contradiction struct{ Name, Stored, Given string }

func (c *Contradiction) Error() string {
	return fmt.Sprintf("the checkpoint's run has %s %s, and this one %s", c.Name, c.Stored, c.Given)
}

// Compare returns a [*Contradiction] for the first difference between two runs.
func Compare(stored, given []Parameter) error {
	byName := func(list []Parameter) map[string][]string {
		values := map[string][]string{}
		for _, p := range list {
			values[p.Name] = append(values[p.Name], p.Value)
		}
		return values
	}
	was, is := byName(stored), byName(given)
	for _, p := range slices.Concat(stored, given) {
		old, now := append(was[p.Name], "none"), append(is[p.Name], "none")
		for i := range min(len(old), len(now)) {
			if old[i] != now[i] {
				return &Contradiction{p.Name, old[i], now[i]}
			}
		}
		delete(was, p.Name)
		delete(is, p.Name)
	}
	return nil
}
