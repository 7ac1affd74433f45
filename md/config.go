package md

import (
	"errors"
	"fmt"

	"github.com/weft-hpc/weft/lattice"
)

// Config is the settings of a simulation.
type Config struct {
	Units     Units
	Potential Potential
	// Wall stands at the faces of the box that are not periodic.
	Wall Wall
	// Forces act besides the potential and the walls.
	Forces   []Force
	TimeStep float64
	// Without a Thermostat the energy is constant. A Barostat needs a [NoseHoover] one.
	Thermostat *Thermostat
	Barostat   *Barostat
	Precision  lattice.Precision
	// Machine says how to use the processor. The zero value takes all of it.
	Machine lattice.Options
	// Progress, if set, is called as each step begins, with its number. Under MPI
	// that costs a step some microseconds, unless Run is within comms.OnMPIThread.
	Progress func(step int64)
}

// ThermostatKind is a way to sample the canonical ensemble.
type ThermostatKind uint8

// The thermostats.
const (
	// NoseHoover is a chain of three thermostats. It keeps the total momentum.
	NoseHoover ThermostatKind = iota
	// Langevin is friction and random forces, in the BAOAB splitting.
	Langevin
)

// Thermostat holds the atoms at a temperature.
type Thermostat struct {
	Kind        ThermostatKind
	Temperature float64
	// Ramp, if not nil, changes the temperature.
	Ramp *Ramp
	// Damping is the time in which the temperature relaxes; by default 100 steps.
	Damping float64
	// Seed, the step and an atom's id decide its random force.
	Seed uint64
}

// Ramp takes a thermostat's temperature linearly to another, which it reaches at
// a step and then keeps.
type Ramp struct {
	Temperature float64
	Step        int64
}

// at returns the temperature during a step.
func (t *Thermostat) at(step int64) float64 {
	switch {
	case t.Ramp == nil:
		return t.Temperature
	case step >= t.Ramp.Step:
		return t.Ramp.Temperature
	}
	return t.Temperature + float64(step)/float64(t.Ramp.Step)*(t.Ramp.Temperature-t.Temperature)
}

// Barostat holds the atoms at a pressure by scaling the box alike on all axes, with
// the equations of Martyna, Tobias and Klein.
type Barostat struct {
	Pressure float64
	// Damping is the time in which the pressure relaxes; by default 1,000 steps.
	Damping float64
}

// Check returns what would be wrong with a simulation of the state, short of its
// forces and its need for memory.
func (c Config) Check(state *State) error {
	_, err := describe(state, c)
	return err
}

func (c *Config) check(box lattice.Box, freedom float64) error {
	t, b := c.Thermostat, c.Barostat
	switch {
	case !positive(c.TimeStep):
		return fmt.Errorf("the time step is %g: it must be positive", c.TimeStep)
	case c.Wall.Kind != Reflecting && walled(box) == nil:
		return errors.New("there is a wall, but every axis is periodic")
	case b != nil && (t == nil || t.Kind != NoseHoover):
		return errors.New("a barostat needs a Nosé-Hoover thermostat")
	case b != nil && walled(box) != nil:
		return errors.New("the barostat scales every axis, so all must be periodic")
	case b != nil && (!finite(b.Pressure) || b.Damping < 0 || !finite(b.Damping)):
		return fmt.Errorf("the pressure is %g and its damping time %g: both must be finite, and the time positive", b.Pressure, b.Damping)
	case t == nil:
		return c.Wall.check()
	case t.Damping < 0 || !finite(t.Damping):
		return fmt.Errorf("the thermostat's damping time is %g: it must be positive", t.Damping)
	case t.Ramp != nil && t.Ramp.Step < 1:
		return fmt.Errorf("the ramp ends at step %d: it must take at least one", t.Ramp.Step)
	case t.Kind == NoseHoover && freedom == 0:
		return errors.New("one atom has no temperature for a Nosé-Hoover thermostat to hold: use a Langevin one")
	}
	for _, temperature := range []float64{t.Temperature, t.at(1 << 62)} {
		if !positive(temperature) && (temperature != 0 || t.Kind == NoseHoover) {
			return fmt.Errorf("the thermostat's temperature is %g: it must be positive, or zero for a Langevin one", temperature)
		}
	}
	return c.Wall.check()
}
