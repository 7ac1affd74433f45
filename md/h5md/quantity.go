package h5md

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// Quantity is the kind of thing that a number measures. It decides the unit.
type Quantity uint8

// The quantities. In a flat system, Volume is an area, Density is per area and
// Pressure is energy per area.
const (
	Number Quantity = iota // has no unit
	Length
	Area
	Volume
	Density // atoms per volume
	Energy
	Temperature
	Pressure
)

// Series describes a thermo column or a result.
type Series struct {
	// Name may contain slashes, which make groups.
	Name     string
	Shape    []int // nil: one number
	Quantity Quantity
}

// Bounds on a Series.
const (
	maxSeriesRank = 4
	maxSeriesSize = 1 << 27
)

func (s Series) size() int { return product(s.Shape) }

func product(shape []int) int {
	p := 1
	for _, n := range shape {
		p *= n
	}
	return p
}

func (s Series) validate() error {
	if !fs.ValidPath(s.Name) || s.Name == "." || strings.ContainsRune(s.Name, 0) {
		return fmt.Errorf("%q cannot name a dataset", s.Name)
	}
	if s.Quantity > Pressure {
		return fmt.Errorf("%s: there is no quantity number %d", s.Name, s.Quantity)
	}
	size := 1
	for i, n := range s.Shape {
		if n < 1 || n > maxSeriesSize/size || i == maxSeriesRank {
			return fmt.Errorf("%s cannot have the shape %v", s.Name, s.Shape)
		}
		size *= n
	}
	return nil
}

// validateSeries checks a list that shares a group with the datasets named taken.
func validateSeries(list []Series, taken ...string) error {
	names := make(map[string]bool)
	for _, name := range taken {
		names[name] = true
	}
	for _, s := range list {
		if err := s.validate(); err != nil {
			return err
		}
		if names[s.Name] {
			return fmt.Errorf("the name %s is used twice", s.Name)
		}
		names[s.Name] = true
	}
	for _, s := range list {
		for group := path.Dir(s.Name); group != "."; group = path.Dir(group) {
			if names[group] {
				return fmt.Errorf("%s names both a dataset and the group of %s", group, s.Name)
			}
		}
	}
	return nil
}

// unit returns the H5MD unit of q, or "".
func (h *Header) unit(q Quantity) string {
	u := &unitSystems[h.Units]
	volume, density, pressure := lengthUnit+"+3", lengthUnit+"-3", u.pressure
	if h.Flat {
		volume, density, pressure = lengthUnit+"+2", lengthUnit+"-2", u.flatPressure
	}
	return [...]string{
		Length: lengthUnit, Area: lengthUnit + "+2", Volume: volume, Density: density,
		Energy: u.energy, Temperature: u.temperature, Pressure: pressure,
	}[q]
}
