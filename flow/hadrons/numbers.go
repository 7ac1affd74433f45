package hadrons

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

func atLeast(option string, value, least int) error {
	if value < least {
		return fmt.Errorf("option %s is %d: it must be at least %d", option, value, least)
	}
	return nil
}

func parseReal(word string) (float64, error) {
	x, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("%.40q is not a finite number", word)
	}
	return x, nil
}

// parseAxes reads a word for each of the first axes, of which there must be at
// least so many.
func parseAxes[T any](values *[4]T, words []string, least int, parse func(string) (T, error)) (err error) {
	if len(words) < least || len(words) > len(values) {
		return fmt.Errorf("it has %d numbers, and the lattice has the 4 directions x, y, z and t", len(words))
	}
	clear(values[:])
	for i, word := range words {
		if values[i], err = parse(word); err != nil {
			return err
		}
	}
	return nil
}

func spellAxes[T any](values [4]T) ([]byte, error) {
	return fmt.Appendf(nil, "%v %v %v %v", values[0], values[1], values[2], values[3]), nil
}

// Position is a site, written "x y z t".
type Position [4]int

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Position) UnmarshalText(text []byte) error {
	return parseAxes((*[4]int)(s), strings.Fields(string(text)), 4, func(word string) (int, error) {
		x, err := strconv.Atoi(word)
		if err != nil {
			return 0, fmt.Errorf("%.40q is not a whole number", word)
		}
		return x, nil
	})
}

// MarshalText implements [encoding.TextMarshaler].
func (s Position) MarshalText() ([]byte, error) { return spellAxes(s) }

// Momentum is in units of 2π/L. It is written as up to four numbers, and the rest
// are zero.
type Momentum [4]float64

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Momentum) UnmarshalText(text []byte) error {
	return parseAxes((*[4]float64)(p), strings.Fields(string(text)), 0, parseReal)
}

// MarshalText implements [encoding.TextMarshaler].
func (p Momentum) MarshalText() ([]byte, error) { return spellAxes(p) }

func (p Momentum) check(option string) error {
	for _, x := range p {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("option %s is %v: it must be finite", option, p)
		}
	}
	return nil
}
