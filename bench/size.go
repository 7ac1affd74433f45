package bench

import (
	"math"
	"strconv"
)

// Size is a number of bytes.
type Size float64

// String has two or three digits and a binary prefix, as caches are measured.
func (s Size) String() string {
	units, x := []string{"B", "KiB", "MiB", "GiB", "TiB"}, float64(s)
	for ; x >= 999.5 && len(units) > 1; units = units[1:] {
		x /= 1024
	}
	if x >= 10 {
		x = math.Round(x)
	}
	return strconv.FormatFloat(math.Round(10*x)/10, 'f', -1, 64) + " " + units[0]
}
