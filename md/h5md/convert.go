package h5md

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// magnitude is a unit: so many of Å, fs and g/mol, each to a power.
type magnitude struct {
	size   float64
	powers [3]int // of length, time and mass
}

const (
	avogadro = 6.02214076e23
	joule    = 1e3 * avogadro * 1e20 / 1e30
)

var (
	lengthPowers = [3]int{1, 0, 0}
	timePowers   = [3]int{0, 1, 0}
	massPowers   = [3]int{0, 0, 1}
	energyPowers = [3]int{2, -2, 1}
	forcePowers  = [3]int{1, -2, 1}
)

// symbols holds the units that other programs' files may have. As in MDAnalysis,
// A is the ångström.
var symbols = map[string]magnitude{
	"Angstrom": {1, lengthPowers}, "angstrom": {1, lengthPowers}, "A": {1, lengthPowers}, "Å": {1, lengthPowers},
	"m": {1e10, lengthPowers}, "um": {1e4, lengthPowers}, "nm": {10, lengthPowers}, "pm": {1e-2, lengthPowers}, "fm": {1e-5, lengthPowers},

	"s": {1e15, timePowers}, "sec": {1e15, timePowers}, "second": {1e15, timePowers}, "us": {1e9, timePowers},
	"ns": {1e6, timePowers}, "ps": {1e3, timePowers}, "fs": {1, timePowers}, "AKMA": {48.88821291, timePowers},

	"kg": {1e3 * avogadro, massPowers}, "g": {avogadro, massPowers},
	"u": {1, massPowers}, "amu": {1, massPowers}, "Da": {1, massPowers},

	"J": {joule, energyPowers}, "kJ": {1e3 * joule, energyPowers}, "kcal": {4184 * joule, energyPowers},
	"eV": {1.602176634e-19 * joule, energyPowers},
	"N":  {joule / 1e10, forcePowers}, "Newton": {joule / 1e10, forcePowers},

	"mol": {size: avogadro},
}

// A factor of an H5MD unit is a number or a symbol, with an optional power.
var factorPattern = regexp.MustCompile(`^(?:([0-9.]+(?:e[-+]?[0-9]+)?)|(\pL+))([-+][0-9]{1,2})?$`)

func parseUnit(unit string) (m magnitude, ok bool) {
	m.size = 1
	for factor := range strings.FieldsSeq(unit) {
		parts := factorPattern.FindStringSubmatch(factor)
		if parts == nil {
			return m, false
		}
		base, known := symbols[parts[2]]
		if number, err := strconv.ParseFloat(parts[1], 64); err == nil {
			base.size = number
		} else if !known {
			return m, false
		}
		power, err := strconv.Atoi(parts[3])
		if err != nil {
			power = 1
		}
		// Dividing keeps g mol-1 exactly 1.
		if size := math.Pow(base.size, math.Abs(float64(power))); power < 0 {
			m.size /= size
		} else {
			m.size *= size
		}
		for i, p := range base.powers {
			m.powers[i] += p * power
		}
	}
	return m, m.size > 0 && !math.IsInf(m.size, 0)
}

// conversion returns the factor from one unit to another, which is Weft's own.
func conversion(from, to string) (float64, error) {
	a, ok := parseUnit(from)
	b, _ := parseUnit(to)
	if !ok || a.powers != b.powers {
		return 0, fmt.Errorf("its unit %q cannot be converted to %s", from, to)
	}
	return a.size / b.size, nil
}
