package nersc

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"

	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

// Format is how a file stores links. The zero value is three rows of big-endian
// doubles.
type Format struct {
	Rows Rows
	// Precision is Double or Single.
	Precision lattice.Precision
	Order     ByteOrder
}

// Rows is how much of each link a file has.
type Rows uint8

// The third row of an SU(3) matrix follows from the other two.
const (
	ThreeRows Rows = iota
	TwoRows
)

// ByteOrder is that of a file's numbers.
type ByteOrder uint8

// The byte orders.
const (
	BigEndian ByteOrder = iota
	LittleEndian
)

// String returns the header's DATATYPE and FLOATING_POINT.
func (f Format) String() string { return f.datatype() + " " + f.floatingPoint() }

func (f Format) datatype() string {
	if f.Rows == TwoRows {
		return "4D_SU3_GAUGE"
	}
	return "4D_SU3_GAUGE_3x3"
}

func (f Format) floatingPoint() string {
	if f.Order == LittleEndian {
		return fmt.Sprintf("IEEE%dLITTLE", 8*f.realBytes())
	}
	return fmt.Sprintf("IEEE%dBIG", 8*f.realBytes())
}

func (f Format) check() error {
	if f.Rows > TwoRows || f.Order > LittleEndian || f.Precision != lattice.Double && f.Precision != lattice.Single {
		return fmt.Errorf("a file has two or three rows, in single or double precision, big- or little-endian, unlike %#v", f)
	}
	return nil
}

// The reals of a row and of a whole link, and the links of a site.
const (
	rowReals  = 6
	linkReals = 3 * rowReals
	siteLinks = 4
)

func (f Format) realBytes() int {
	if f.Precision == lattice.Single {
		return 4
	}
	return 8
}

func (f Format) storedReals() int { return linkReals - int(f.Rows)*rowReals }
func (f Format) linkBytes() int   { return f.storedReals() * f.realBytes() }

// reorder turns a file's bytes into this processor's, or back.
func (f Format) reorder(data []byte) {
	if little := binary.NativeEndian.Uint16([]byte{1, 0}) == 1; little == (f.Order == LittleEndian) {
		return
	}
	if f.Precision == lattice.Single {
		words := simd.View[uint32](data)
		for i, w := range words {
			words[i] = bits.ReverseBytes32(w)
		}
		return
	}
	words := simd.View[uint64](data)
	for i, w := range words {
		words[i] = bits.ReverseBytes64(w)
	}
}

// checksum returns the sum of the 32-bit words of some links in this processor's
// byte order.
func checksum(data []byte) uint32 {
	var low, high uint64
	for words := simd.View[uint64](data); len(words) >= 3; words = words[3:] { // a row has three or six
		low, high = low+(words[0]+words[1]+words[2]), high+(words[0]>>32+words[1]>>32+words[2]>>32)
	}
	return uint32(low + high)
}

// decode sets the stored rows of links from a file's bytes, which it spoils, and
// returns their checksum.
func (f Format) decode(links []float64, data []byte) uint32 {
	f.reorder(data)
	if n := f.storedReals(); f.Precision == lattice.Single {
		copyLinks(links, simd.View[float32](data), linkReals, n)
	} else {
		copyLinks(links, simd.View[float64](data), linkReals, n)
	}
	return checksum(data)
}

// encode is the reverse of decode.
func (f Format) encode(data []byte, links []float64) uint32 {
	if n := f.storedReals(); f.Precision == lattice.Single {
		copyLinks(simd.View[float32](data), links, n, linkReals)
	} else {
		copyLinks(simd.View[float64](data), links, n, linkReals)
	}
	defer f.reorder(data)
	return checksum(data)
}

// copyLinks copies the rows that both sides have, given the reals of a link on each.
// The two sides may be one.
func copyLinks[To, From float32 | float64](to []To, from []From, toReals, fromReals int) {
	if len(from) == 0 || &simd.Bytes(to)[0] == &simd.Bytes(from)[0] {
		return
	}
	for ; len(from) > 0; to, from = to[toReals:], from[fromReals:] {
		for at := 0; at < min(toReals, fromReals); at += rowReals {
			t, f := (*[rowReals]To)(to[at:]), (*[rowReals]From)(from[at:])
			t[0], t[1], t[2], t[3], t[4], t[5] = To(f[0]), To(f[1]), To(f[2]), To(f[3]), To(f[4]), To(f[5])
		}
	}
}

// unitRow reports whether data starts with a link whose first row has length 1.
func (f Format) unitRow(data []byte) bool {
	own, link, norm := f.buffer(1), make([]float64, linkReals), 0.0
	copy(own, data)
	f.decode(link, own)
	for _, x := range link[:rowReals] {
		norm += x * x
	}
	return math.Abs(norm-1) < 1e-3
}

// buffer returns aligned room for so many stored links.
func (f Format) buffer(links int) []byte { return simd.Bytes(make([]uint64, links*f.linkBytes()/8)) }
