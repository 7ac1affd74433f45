package dynamics

import (
	"fmt"
	"strings"

	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
)

// Cells counts a crystal's unit cells on each axis. It is written "5" or "5x5x10".
type Cells [3]int

// UnmarshalText implements [encoding.TextUnmarshaler].
func (c *Cells) UnmarshalText(text []byte) error {
	counts, err := lattice.ParseExtents(strings.TrimSpace(string(text)))
	switch {
	case err == nil && len(counts) == 1:
		*c = Cells{counts[0], counts[0], counts[0]}
	case err == nil && len(counts) == len(c):
		*c = Cells(counts)
	default:
		return fmt.Errorf("%.40q is not one count or three, such as 5 or 5x5x10", text)
	}
	return nil
}

// MarshalText implements [encoding.TextMarshaler].
func (c Cells) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%dx%dx%d", c[0], c[1], c[2]), nil
}

// The modes of package md, as options. Each is written as for weft-md, and empty text
// is the first.
type (
	Ensemble  md.Ensemble
	Shift     md.Shift
	Precision lattice.Precision
)

// The modes.
const (
	NVE      = Ensemble(md.NVE)
	NVT      = Ensemble(md.NVT)
	Langevin = Ensemble(md.LangevinNVT)
	NPT      = Ensemble(md.NPT)

	NoShift     = Shift(md.NoShift)
	EnergyShift = Shift(md.EnergyShift)
	ForceShift  = Shift(md.ForceShift)

	Double = Precision(lattice.Double)
	Mixed  = Precision(lattice.Mixed)
)

// mode is an enumeration from zero.
type mode interface {
	~uint8
	fmt.Stringer
}

func parseMode[M mode](into *M, last M, text []byte) error {
	word := strings.TrimSpace(string(text))
	var names []string
	for m := range last + 1 {
		if word == "" || word == m.String() {
			*into = m
			return nil
		}
		names = append(names, m.String())
	}
	return fmt.Errorf("%.40q is not one of %s", word, strings.Join(names, ", "))
}

func spellMode[M mode](m, last M) ([]byte, error) {
	if m > last {
		return nil, fmt.Errorf("there is no mode %d", uint8(m))
	}
	return []byte(m.String()), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (e *Ensemble) UnmarshalText(text []byte) error {
	return parseMode((*md.Ensemble)(e), md.NPT, text)
}

// MarshalText implements [encoding.TextMarshaler].
func (e Ensemble) MarshalText() ([]byte, error) { return spellMode(md.Ensemble(e), md.NPT) }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Shift) UnmarshalText(text []byte) error {
	return parseMode((*md.Shift)(s), md.ForceShift, text)
}

// MarshalText implements [encoding.TextMarshaler].
func (s Shift) MarshalText() ([]byte, error) { return spellMode(md.Shift(s), md.ForceShift) }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Precision) UnmarshalText(text []byte) error {
	return parseMode((*lattice.Precision)(p), lattice.Mixed, text)
}

// MarshalText implements [encoding.TextMarshaler].
func (p Precision) MarshalText() ([]byte, error) {
	return spellMode(lattice.Precision(p), lattice.Mixed)
}
