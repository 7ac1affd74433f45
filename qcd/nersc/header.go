package nersc

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-hpc/weft/lattice"
)

// MaxHeader bounds the bytes of a header.
const MaxHeader = 1 << 16

// What can be wrong with a file's contents, for [errors.Is].
var (
	ErrFormat    = errors.New("not a NERSC gauge file")
	ErrTruncated = errors.New("truncated")
	ErrCorrupt   = errors.New("corrupt")
	ErrSize      = errors.New("of another size than the grid")
)

// Header is what a file says about itself.
type Header struct {
	// Extents is the size in x, y, z and t.
	Extents [4]int
	Format  Format
	// Checksum is the sum of the 32-bit words of the stored numbers.
	Checksum             uint32
	Plaquette, LinkTrace float64
	// Entries has the text of each line, such as ENSEMBLE_ID or SEQUENCE_NUMBER, by
	// its key in upper case.
	Entries map[string]string
}

// dataBytes returns the size of the links.
func (h *Header) dataBytes() int64 {
	size := int64(siteLinks * h.Format.linkBytes())
	for _, n := range h.Extents {
		size *= int64(n)
	}
	return size
}

// text returns a header whose length does not depend on the checksum. It has the
// entries that Grid insists on.
func (h *Header) text(decimals int) []byte {
	b := fmt.Appendf(nil, "BEGIN_HEADER\nHDR_VERSION = 1.0\nDATATYPE = %s\nSTORAGE_FORMAT = 1.0\n", h.Format.datatype())
	for axis, n := range h.Extents {
		b = fmt.Appendf(b, "DIMENSION_%d = %d\n", axis+1, n)
	}
	b = fmt.Appendf(b, "LINK_TRACE = %.*f\nPLAQUETTE = %.*f\n", decimals, h.LinkTrace, decimals, h.Plaquette)
	for axis := range h.Extents {
		b = fmt.Appendf(b, "BOUNDARY_%d = PERIODIC\n", axis+1)
	}
	return fmt.Appendf(b, "CHECKSUM = %08x\nENSEMBLE_ID = weft\nENSEMBLE_LABEL = weft\nSEQUENCE_NUMBER = 1\nCREATOR = Weft\nFLOATING_POINT = %s\nEND_HEADER\n",
		h.Checksum, h.Format.floatingPoint())
}

// binding lists the keys that decide how the links are read and checked.
var binding = []string{"DATATYPE", "DIMENSION_1", "DIMENSION_2", "DIMENSION_3", "DIMENSION_4", "CHECKSUM", "PLAQUETTE", "LINK_TRACE", "FLOATING_POINT"}

// afterFirstLine returns what follows BEGIN_HEADER, if a file starts with that.
func afterFirstLine(start []byte) (rest []byte, ok bool) {
	const first = "BEGIN_HEADER"
	start = bytes.TrimLeft(start, "\ufeff \t\r\n")
	n := min(len(start), len(first))
	return start[n:], bytes.EqualFold(start[:n], []byte(first))
}

// splitHeader returns the entries at the start of a file, and where the links begin.
func splitHeader(start []byte) (entries map[string]string, offset int, err error) {
	rest, ok := afterFirstLine(start)
	if len(start) == 0 {
		return nil, 0, fmt.Errorf("%w: it is empty", ErrTruncated)
	} else if !ok {
		return nil, 0, fmt.Errorf("%w: it does not start with BEGIN_HEADER", ErrFormat)
	}
	entries, offset = map[string]string{}, len(start)-len(rest)
	for line := range bytes.Lines(rest) {
		if offset += len(line); offset > MaxHeader {
			return nil, 0, fmt.Errorf("%w: its first %d bytes have no line END_HEADER that ends in LF or CRLF", ErrCorrupt, MaxHeader)
		}
		if line[len(line)-1] != '\n' {
			break
		}
		key, value, isEntry := strings.Cut(string(line), "=")
		key, value = strings.ToUpper(strings.TrimSpace(key)), strings.TrimSpace(value)
		if key == "END_HEADER" {
			return entries, offset, nil
		}
		if old, twice := entries[key]; twice && old != value && slices.Contains(binding, key) {
			return nil, 0, fmt.Errorf("%w: its header gives %s as %.40q and as %.40q", ErrCorrupt, key, old, value)
		}
		if isEntry {
			entries[key] = value
		}
	}
	return nil, 0, fmt.Errorf("%w: it ends before END_HEADER", ErrTruncated)
}

// parseHeader reads the start of a file of the given size, and returns where the
// links begin.
func parseHeader(start []byte, size int64) (h Header, offset int, err error) {
	if h.Entries, offset, err = splitHeader(start); err != nil {
		return Header{}, 0, err
	}
	if err = h.parseFormat(start[offset:]); err == nil {
		err = h.parseNumbers()
	}
	if err != nil {
		return Header{}, 0, err
	}
	if have, want := size-int64(offset), h.dataBytes(); have != want {
		cause := ErrTruncated
		if have > want {
			cause = ErrCorrupt
		}
		return Header{}, 0, fmt.Errorf("%w: it has %d bytes of links, but %v sites of %v take %d", cause, have, h.Extents, h.Format, want)
	}
	return h, offset, nil
}

func (h *Header) parseFormat(links []byte) error {
	switch datatype := h.Entries["DATATYPE"]; strings.ToUpper(datatype) {
	case "4D_SU3_GAUGE":
		h.Format.Rows = TwoRows
	case "4D_SU3_GAUGE_3X3":
	default:
		return fmt.Errorf("%w: its DATATYPE is %.40q, not 4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3", ErrFormat, datatype)
	}
	floats := strings.ToUpper(h.Entries["FLOATING_POINT"])
	if floats == "" { // as MILC writes it
		floats = "IEEE32BIG"
	}
	if strings.HasPrefix(floats, "IEEE32") {
		h.Format.Precision = lattice.Single
	}
	switch floats {
	case "IEEE32BIG", "IEEE64BIG":
	case "IEEE32LITTLE", "IEEE64LITTLE":
		h.Format.Order = LittleEndian
	case "IEEE32", "IEEE64":
		// Grid means little-endian by these, and Chroma big-endian.
		if !h.Format.unitRow(links) {
			h.Format.Order = LittleEndian
		}
	default:
		return fmt.Errorf("%w: its FLOATING_POINT is %.40q, not IEEE32 or IEEE64 with BIG or LITTLE", ErrFormat, floats)
	}
	return nil
}

func (h *Header) parseNumbers() error {
	bad := func(key, want string) error {
		if text, ok := h.Entries[key]; ok {
			return fmt.Errorf("%w: its %s is %.40q, which is not %s", ErrCorrupt, key, text, want)
		}
		return fmt.Errorf("%w: its header has no %s", ErrCorrupt, key)
	}
	volume := 1.0
	for axis := range h.Extents {
		key := fmt.Sprint("DIMENSION_", axis+1)
		n, err := strconv.Atoi(h.Entries[key])
		if volume *= float64(n); err != nil || n < 1 || volume > lattice.MaxVolume {
			return bad(key, fmt.Sprintf("an extent of a grid of 1 to %d sites", lattice.MaxVolume))
		}
		h.Extents[axis] = n
	}
	sum, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(h.Entries["CHECKSUM"]), "0x"), 16, 32)
	if h.Checksum = uint32(sum); err != nil {
		return bad("CHECKSUM", "a 32-bit number in hexadecimal")
	}
	for _, m := range h.measures() {
		if *m.value, err = strconv.ParseFloat(h.Entries[m.key], 64); err != nil || math.IsNaN(*m.value) || math.IsInf(*m.value, 0) {
			return bad(m.key, "a finite number such as 0.5937")
		}
	}
	return nil
}
