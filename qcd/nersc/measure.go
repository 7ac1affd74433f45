package nersc

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

// measure is a number in the header that can be computed from the links.
type measure struct {
	key   string
	value *float64
	of    func(*lattice.Field) float64
}

func (h *Header) measures() []measure {
	return []measure{{"PLAQUETTE", &h.Plaquette, qcd.Plaquette}, {"LINK_TRACE", &h.LinkTrace, qcd.LinkTrace}}
}

// What rounding can change of a measure. The third row that a two-row file drops
// may have been right only to single precision, whatever the file's is.
const (
	doubleRounding = 1e-10
	singleRounding = 2e-6
)

// verify compares the header's measures with those of u.
func (h *Header) verify(u *lattice.Field) error {
	rounding := doubleRounding
	if h.Format.Precision == lattice.Single || u.Precision() == lattice.Single || h.Format.Rows == TwoRows {
		rounding = singleRounding
	}
	for _, m := range h.measures() {
		if got := m.of(u); !(math.Abs(got-*m.value) <= rounding+lastDigit(h.Entries[m.key])) {
			return fmt.Errorf("%w: its links give the %s %.12g, but its header says %v", ErrCorrupt, m.key, got, *m.value)
		}
	}
	return nil
}

// lastDigit returns the unit of a printed number's last digit. A short number such
// as 1 has lost its trailing zeros.
func lastDigit(number string) float64 {
	digits, exponent, _ := strings.Cut(strings.ToLower(number), "e")
	_, decimals, _ := strings.Cut(digits, ".")
	power, _ := strconv.Atoi(exponent) // 0 if there is none
	return min(1e-3, math.Pow10(power-len(decimals)))
}

// completed returns u with the third row of each link made from the first two.
func completed(u *lattice.Field) expr.Tensor {
	var links []expr.Expr
	for mu := range siteLinks {
		links = append(links, qcd.CompleteSU3(qcd.Link(u, mu)))
	}
	return expr.Stack(expr.Lorentz, links...)
}

// checkTwoRows fails if dropping the third rows could change a measure by more
// than verify allows. The plaquette changes by at most 4/3 of their error.
func checkTwoRows(u *lattice.Field) error {
	if off := math.Sqrt(lattice.Norm2(expr.Sub(u, completed(u))) / float64(siteLinks*u.Grid().Volume())); off > singleRounding/2 {
		return fmt.Errorf("the links are %.2g away from SU(3), so two rows would not restore them: reunitarize, or write three rows", off)
	}
	return nil
}
