package nersc_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/internal/qcdtest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/qcd/nersc"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

func TestUnderMPI(t *testing.T) {
	mpitest.Run(t, "TestFilesHaveTheLinksInOrder", "TestBadFilesSayWhatIsWrong")
}

func must[T any](value T, err error) T { return lattice.Must(value, err) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func distance(u, v *lattice.Field) float64 { return math.Sqrt(lattice.Max(expr.Norm2(expr.Sub(u, v)))) }

// plainLinks returns what a file has after its header, and the checksum.
func plainLinks(u *lattice.Field, f nersc.Format) (data []byte, sum uint32) {
	order := map[nersc.ByteOrder]binary.AppendByteOrder{nersc.BigEndian: binary.BigEndian, nersc.LittleEndian: binary.LittleEndian}[f.Order]
	values, n := lattice.ToSlice[float64](u), u.Grid().Extents()
	for s := range u.Grid().Volume() {
		x, y, z, t := s%n[0], s/n[0]%n[1], s/n[0]/n[1]%n[2], s/n[0]/n[1]/n[2]
		for i, v := range values[72*(((x*n[1]+y)*n[2]+z)*n[3]+t):][:72] {
			switch long, short := math.Float64bits(v), math.Float32bits(float32(v)); {
			case f.Rows == nersc.TwoRows && i%18 >= 12:
			case f.Precision == lattice.Single:
				data, sum = order.AppendUint32(data, short), sum+short
			default:
				data, sum = order.AppendUint64(data, long), sum+uint32(long)+uint32(long>>32)
			}
		}
	}
	return data, sum
}

func TestFilesHaveTheLinksInOrder(t *testing.T) {
	qcdtest.OnLayouts(t, []int{4, 3, 2, 5}, func(t *testing.T, g *lattice.Grid) {
		path, precisions := filepath.Join(t.TempDir(), "gauge"), []lattice.Precision{lattice.Double, lattice.Single}
		// All eight formats in double fields, and then some with single ones.
		for _, i := range []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 31} {
			format := nersc.Format{Rows: nersc.Rows(i & 1), Order: nersc.ByteOrder(i >> 1 & 1), Precision: precisions[i>>2&1]}
			u, v := qcdtest.Reference(g, precisions[i>>3&1]), must(qcd.NewGauge(g, precisions[i>>4]))
			check(t, nersc.Write(path, u, format))
			data, sum := plainLinks(u, format)
			if process.Index() == 0 && !bytes.HasSuffix(must(os.ReadFile(path)), append([]byte("END_HEADER\n"), data...)) {
				t.Errorf("%v: the file has other bytes", format)
			}
			h, err := nersc.Read(path, v)
			check(t, err)
			tolerance := 5e-7
			if i < 4 {
				tolerance = 2e-15
			}
			if off := distance(u, v); h.Format != format || h.Checksum != sum || h.Extents != [4]int{4, 3, 2, 5} || !(off < tolerance) {
				t.Errorf("%v: the links are off by %v, and the header is %+v", format, off, h)
			}
		}
	})
}

func TestLargeFieldsMoveInPieces(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{Threads: 2, Decomposition: comms.Cartesian{1, 1, 2, 1}}, 32, 32, 33, 2)
	u, v, path := must(qcd.NewGauge(g, lattice.Single)), must(qcd.NewGauge(g, lattice.Single)), filepath.Join(t.TempDir(), "gauge")
	u.Set(expr.Mul(qcd.Phase(g, [4]float64{0.1, 0.23, 0.37, 0.41}), u))
	format := nersc.Format{Precision: lattice.Single}
	check(t, nersc.Write(path, u, format))
	must(nersc.Read(path, v))
	if data, _ := plainLinks(u, format); !bytes.HasSuffix(must(os.ReadFile(path)), data) || distance(u, v) != 0 {
		t.Error("the links are out of order")
	}
}

// sample is the reference field, and files made of it without the package.
type sample struct {
	u    *lattice.Field
	path string
}

func newSample(t *testing.T) sample {
	g := qcdtest.Grid(t, lattice.Options{}, 4, 4, 4, 8)
	return sample{qcdtest.Reference(g), filepath.Join(t.TempDir(), "gauge")}
}

const sampleHeader = `BEGIN_HEADER
DATATYPE = 4D_SU3_GAUGE_3x3
STORAGE_FORMAT = 
DIMENSION_1 = 4
DIMENSION_2 = 4
DIMENSION_3 = 4
DIMENSION_4 = 8
LINK_TRACE = 0.8941821899
PLAQUETTE  = 0.6419675691
CHECKSUM =   %x
FLOATING_POINT = IEEE64BIG
END_HEADER
`

// file returns a file's bytes, with pairs of old and new text replaced in its header.
func (s sample) file(format nersc.Format, changes ...string) []byte {
	data, sum := plainLinks(s.u, format)
	return append([]byte(strings.NewReplacer(changes...).Replace(fmt.Sprintf(sampleHeader, sum))), data...)
}

func TestHeadersOfOtherPrograms(t *testing.T) {
	s := newSample(t)
	short, little := nersc.Format{Rows: nersc.TwoRows, Precision: lattice.Single}, nersc.Format{Order: nersc.LittleEndian}
	for name, c := range map[string]struct {
		format  nersc.Format
		changes []string
	}{
		"Grid":        {},
		"Grid little": {little, []string{"64BIG", "64"}},
		"Grid single": {nersc.Format{Precision: lattice.Single, Order: nersc.LittleEndian}, []string{"64BIG", "32"}},
		"Chroma":      {short, []string{"_3x3", "", "64BIG", "32", "0.6419675691", "0.641968"}},
		"MILC":        {short, []string{"_3x3", "", "FLOATING_POINT = IEEE64BIG", "MILC_INFO = --BEGIN--\nnx = 4\nsome words\nMILC_INFO = --END--"}},
		"CPS":         {little, []string{"BIG", "LITTLE", "3x3", "3X3"}},
		"exponents":   {changes: []string{"0.6419675691", "6.41968E-001", "=   ", "= 0x"}},
		"edited":      {changes: []string{"BEGIN", "\ufeff\nbegin", "\n", " \r\n", " = ", "\t=\t", "PLAQUETTE", "\r\n  plaquette", "END_HEADER", "End_Header", "IEEE", "ieee"}},
	} {
		check(t, os.WriteFile(s.path, s.file(c.format, c.changes...), 0o666))
		v := must(qcd.NewGauge(s.u.Grid()))
		if h, err := nersc.Read(s.path, v); err != nil || h.Format != c.format || h.Entries["DIMENSION_4"] != "8" || !(distance(s.u, v) < 5e-7) {
			t.Errorf("%s: %v, with the header %+v", name, err, h)
		}
	}
}

func TestBadFilesSayWhatIsWrong(t *testing.T) {
	s := newSample(t)
	with := func(changes ...string) []byte { return s.file(nersc.Format{}, changes...) }
	good, flipped, swapped := with(), with(), with()
	flipped[len(good)-1] ^= 1
	end := swapped[len(good)-288:]
	copy(end, slices.Concat(end[144:], end[:144]))
	v, unit := must(qcd.NewGauge(s.u.Grid())), must(qcd.NewGauge(s.u.Grid()))
	for _, c := range []struct {
		file  []byte
		cause error
		text  string
	}{
		{nil, nersc.ErrTruncated, "empty"},
		{good[:100], nersc.ErrTruncated, "END_HEADER"},
		{good[:len(good)-1], nersc.ErrTruncated, "294911 bytes"},
		{append(with(), 0), nersc.ErrCorrupt, "294913 bytes"},
		{flipped, nersc.ErrCorrupt, "checksum"},
		{swapped, nersc.ErrCorrupt, "PLAQUETTE"},
		{with("5691", "5699"), nersc.ErrCorrupt, "PLAQUETTE"},
		{with("0.6419675691", "1"), nersc.ErrCorrupt, "PLAQUETTE"},
		{with("0.6419675691", "nan"), nersc.ErrCorrupt, "finite"},
		{with("0.8941821899", "0.89416"), nersc.ErrCorrupt, "LINK_TRACE"},
		{with("CHECKSUM", "SUM"), nersc.ErrCorrupt, "no CHECKSUM"},
		{with("_2 = 4", "_2 = -4"), nersc.ErrCorrupt, "DIMENSION_2"},
		{with("= 4\n", "= 4294967296\n"), nersc.ErrCorrupt, "DIMENSION_2"},
		{with("STORAGE_FORMAT = ", "DIMENSION_4 = 9"), nersc.ErrCorrupt, `"9" and as "8"`},
		{with("STORAGE", strings.Repeat("x", nersc.MaxHeader)), nersc.ErrCorrupt, "65536"},
		{with("_1 = 4", "_1 = 8", "_4 = 8", "_4 = 4"), nersc.ErrSize, "[8 4 4 4]"},
		{with("SU3", "SU2"), nersc.ErrFormat, "DATATYPE"},
		{with("IEEE64BIG", "TIDSP32"), nersc.ErrFormat, "TIDSP32"},
		{good[1:], nersc.ErrFormat, "BEGIN_HEADER"},
	} {
		check(t, os.WriteFile(s.path, c.file, 0o666))
		if _, err := nersc.Read(s.path, v); !errors.Is(err, c.cause) || !strings.Contains(err.Error(), c.text) || distance(v, unit) != 0 {
			t.Errorf("the error is %v; want %v and %q, and the field as it was", err, c.cause, c.text)
		}
	}
	for _, path := range []string{s.path + ".1", filepath.Dir(s.path)} {
		if _, err := nersc.ReadHeader(path); err == nil {
			t.Errorf("%s has a header", path)
		}
	}
}

func TestWriteRefusesToLoseData(t *testing.T) {
	s := newSample(t)
	for _, other := range [][]byte{[]byte("notes"), s.file(nersc.Format{}, "4D_SU3_GAUGE_3x3", "SITMO")} {
		check(t, os.WriteFile(s.path, other, 0o666))
		if err := nersc.Write(s.path, s.u, nersc.Format{}); !errors.Is(err, fs.ErrExist) || !bytes.Equal(must(os.ReadFile(s.path)), other) {
			t.Errorf("writing over another kind of file: %v", err)
		}
	}
	check(t, os.Remove(s.path))
	for text, c := range map[string]struct {
		factor float64
		format nersc.Format
	}{"SU(3)": {-1, nersc.Format{Rows: nersc.TwoRows}}, "finite": {math.NaN(), nersc.Format{}}, "precision": {1, nersc.Format{Precision: lattice.Mixed}}} {
		v := must(s.u.Like())
		v.Set(expr.Scale(c.factor, s.u))
		if err := nersc.Write(s.path, v, c.format); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("the error is %v, want %q in it", err, text)
		}
	}
	if left := must(os.ReadDir(filepath.Dir(s.path))); len(left) != 0 {
		t.Errorf("refused writes left %v", left)
	}
}

func BenchmarkFile(b *testing.B) {
	g := qcdtest.Grid(b, lattice.Options{}, 32, 32, 32, 32)
	u, path := must(qcd.NewGauge(g)), filepath.Join(b.TempDir(), "gauge")
	check(b, nersc.Write(path, u, nersc.Format{}))
	for name, move := range map[string]func() error{
		"write": func() error { return nersc.Write(path, u, nersc.Format{}) },
		"read":  func() error { _, err := nersc.Read(path, u); return err },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(must(os.Stat(path)).Size())
			for b.Loop() {
				check(b, move())
			}
		})
	}
}
