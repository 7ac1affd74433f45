package datafile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/weft-hpc/weft/md/snapshot"
)

// mixture returns what testdata/mixture.data holds.
func mixture() *snapshot.Snapshot {
	return &snapshot.Snapshot{
		Units: "lj",
		Lo:    [3]float64{-1, 0, 0}, Hi: [3]float64{9, 8, 7.5}, Tilt: [3]float64{0.5, 0, -1},
		Types: 2, Mass: []float64{1, 2.5},
		PairStyle: "lj/cut", Pairs: []snapshot.Pair{{I: 1, J: 1, Epsilon: 1, Sigma: 1}, {I: 2, J: 2, Epsilon: 0.5, Sigma: 1.25, Cutoff: 3}},
		ID:       []int64{4, 12, 70},
		Type:     []int32{2, 1, 1},
		Position: [][3]float64{{0.25, 0.5, 0.75}, {2.5, 2, 0.3}, {1.5, 2, 3}},
		Image:    [][3]int32{{0, 0, 0}, {1, 0, 0}, {0, 1, -2}},
		Velocity: [][3]float64{{4, 5, 6}, {0.1, 0.2, 0.3}, {-1, -2, -3}},
	}
}

// Parts of testdata/mixture.data.
const (
	title      = "Three atoms of two kinds, units = lj\n"
	box        = "-1 9 xlo xhi\n0 8 ylo yhi\n0 7.5 zlo zhi\n0.5 0 -1 xy xz yz\n"
	masses     = "Masses\n\n1 1\n2 2.5\n"
	pairs      = "Pair Coeffs # lj/cut\n\n1 1 1\n2 0.5 1.25 3\n"
	atoms      = "Atoms # atomic\n\n70 1 1.5 2 3 0 1 -2\n4 2 0.25 0.5 0.75 0 0 0\n12 1 2.5 2 3e-1 1 0 0\n"
	velocities = "Velocities\n\n12 0.1 0.2 0.3\n70 -1 -2 -3\n4 4 5 6\n"
)

// edited returns testdata/mixture.data after replacements: old, new, old, new...
func edited(t testing.TB, edits ...string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/mixture.data")
	if err != nil {
		t.Fatal(err)
	}
	// git may check the file out with CRLF.
	text := strings.ReplaceAll(string(content), "\r\n", "\n")
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(text, edits[i]) {
			t.Fatalf("the sample does not contain %q", edits[i])
		}
		text = strings.ReplaceAll(text, edits[i], edits[i+1])
	}
	return text
}

func compress(t testing.TB, text string) string {
	t.Helper()
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write([]byte(text))
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestReadAccepts(t *testing.T) {
	noUnits := func(f *snapshot.Snapshot) { f.Units = "" }
	for _, c := range []struct {
		name, text string
		change     func(*snapshot.Snapshot)
	}{
		{"plain", edited(t), nil},
		{"gzip", compress(t, edited(t)), nil},
		{"CRLF", edited(t, "\n", "\r\n"), nil},
		{"CR", edited(t, "\n", "\r"), nil},
		{"tabs", edited(t, " ", "\t "), nil},
		{"upper case", strings.ToUpper(edited(t)), nil},
		{"lower case", strings.ToLower(edited(t)), nil},
		{"no blank lines", edited(t, "\n\n", "\n"), nil},
		{"blank lines and comments", edited(t, "\n", "\n \n  # 3 bonds\n"), nil},
		{"trailing comments", edited(t, "\n", " #remark\n"), nil},
		{"no final newline", strings.TrimSpace(edited(t)), nil},
		{"no-break spaces in the title", edited(t, "units = ", "units\u00a0=\u00a0"), nil},
		{"title pushed down", "\n# remark\n" + edited(t), nil},
		{"title as a comment", "# " + edited(t), nil},
		{"blank title", edited(t, title, "\n"), noUnits},
		{"no title", edited(t, title+"\n", ""), noUnits},
		{"byte-order mark and no title", edited(t, title+"\n", "\uFEFF"), noUnits},
		{"title like a count", edited(t, title, "500 atoms\n"), noUnits},
		{"title like a keyword", edited(t, title, "No bonds\n"), noUnits},
		{"remark on Atoms", edited(t, "# atomic", "# id type x y z"), nil},
		{"accelerated atom style", edited(t, "# atomic", "# atomic/kk"), nil},
		{"no bonds", edited(t, "3 atoms\n", "3 atoms\n0 bonds\n0 angle types\n", masses, "Bonds\n"+masses), nil},
		{"sections reversed", edited(t, masses, "", pairs, "", atoms, "") + atoms + pairs + masses, nil},
		{"types out of order", edited(t, "1 1\n2 2.5", "2 2.5\n1 1", "1 1 1\n2 0.5 1.25 3", "2 0.5 1.25 3\n1 1 1"), nil},
		{"velocities in the atoms' order", edited(t, "12 0.1 0.2 0.3\n", "") + "12 0.1 0.2 0.3\n", nil},
		{"velocities partly in that order", edited(t, "12 0.1 0.2 0.3\n70 -1 -2 -3", "70 -1 -2 -3\n12 0.1 0.2 0.3"), nil},
		{"type labels", edited(t, masses, "Atom Type Labels\n1 Ar\n2 Kr\nMasses\nKr 2.5\n1 1\n", "70 1 ", "70 Ar ", "2 0.5 1.25", "Kr 0.5 1.25"),
			func(f *snapshot.Snapshot) { f.Names = []string{"Ar", "Kr"} }},
		{"Fortran exponent", edited(t, "3e-1", "0.3D+00"), nil},
		{"general box", edited(t, box, "10 0 0 avec\n0.5 8 0 bvec\n0 -1 7.5 cvec\n-1 0 0 abc origin\n"), nil},
		{"Weft's title", edited(t, title, ownTitle+", units = lj, boundary = p f p\n"), func(f *snapshot.Snapshot) { f.Open[1] = true }},
		{"a boundary in another title", edited(t, title, "units = lj, boundary = p f p\n"), nil},
		{"no masses", edited(t, masses, ""), func(f *snapshot.Snapshot) { f.Mass = nil }},
		{"no velocities", edited(t, velocities, ""), func(f *snapshot.Snapshot) { f.Velocity = nil }},
		{"no images", edited(t, " 0 1 -2\n", "\n", " 0 0 0\n", "\n", " 1 0 0\n", "\n"), func(f *snapshot.Snapshot) { f.Image = nil }},
		{"unnamed pair style", edited(t, " # lj/cut", ""), func(f *snapshot.Snapshot) { f.PairStyle = "" }},
		{"accelerated pair style", edited(t, "lj/cut", "lj/cut/omp"), func(f *snapshot.Snapshot) { f.PairStyle = "lj/cut/omp" }},
		{"other pair style", edited(t, "lj/cut", "lj/expand"), func(f *snapshot.Snapshot) { f.PairStyle, f.Pairs = "lj/expand", nil }},
		{"every pair", edited(t, pairs, "PairIJ Coeffs # lj/cut\n2 2 0.5 1.25 3\n2 1 7 8\n1 1 1 1\n"),
			func(f *snapshot.Snapshot) {
				f.Pairs = []snapshot.Pair{f.Pairs[0], {I: 1, J: 2, Epsilon: 7, Sigma: 8}, f.Pairs[1]}
			}},
	} {
		t.Run(c.name, func(t *testing.T) {
			want := mixture()
			if c.change != nil {
				c.change(want)
			}
			// A pipe may deliver the text in any pieces.
			got, err := Decode(iotest.OneByteReader(strings.NewReader(c.text)), "f")
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, %v\nwant %+v", got, err, want)
			}
			wantSharesAgree(t, c.text, 2)
			wantSharesAgree(t, c.text, 5)
		})
	}
}

func TestReadRefuses(t *testing.T) {
	zipped := compress(t, edited(t))
	for _, c := range []struct{ text, want string }{
		{"", "f:1: the file is empty"},
		{"\xff\xfeL\x00", "f:1: the text is UTF-16"},
		{"\x1f\x8bnot gzip at all", "f:1: gzip: invalid header"},
		{zipped[:len(zipped)-4], "cannot read further: unexpected EOF"},
		{title + strings.Repeat("x", maxLine), "f:2: the line is longer than 65536 bytes"},
		{"2\nLattice\nAr 0 0 0\n", `f:2: "Lattice" is neither a header line nor a section`},
		{edited(t, title+"\n", "1 1 1 xy xz yz\n", "0.5 0 -1 xy xz yz\n", ""), `f:1: "1 1 1 xy xz yz" may be the title`},
		{edited(t, title, "2 bonds\n"), `f:1: "2 bonds" may be the title`},
		{edited(t, title, "\nxy xz yz 1 1 1\n"), `f:2: "xy xz yz 1 1 1" is neither`},
		{edited(t, "3 atoms", "2147483648 atoms"), "f:3: the atom count 2147483648 is out of range"},
		{edited(t, "3 atoms", "0 atoms"), "f:3: the atom count 0 is out of range"},
		{edited(t, "3 atoms", "3.0 atoms"), `f:3: the atom count "3.0" is not an integer`},
		{edited(t, "3 atoms", ""), `f:11: the header has no "atoms" line`},
		{edited(t, "2 atom types", "99999999999999999999 atom types"), "f:4: the type count 99999999999999999999 is out of range"},
		{edited(t, "2 atom types", "3 atoms"), `f:4: "atoms" is already on line 3`},
		{edited(t, "types\n", "types\n2 bonds"), "f:5: the file has 2 bonds, but only atom style atomic"},
		{edited(t, "types\n", "types\n1 angle types"), "f:5: the file has 1 angle types"},
		{edited(t, "-1 9 xlo xhi", "9 0 0 avec"), `f:6: "avec" and "xy xz yz" on line 9 give the box in two ways`},
		{edited(t, box, "1 0 0 avec\n0 1 0 bvec\n"), `the header has no "cvec" line`},
		{edited(t, box, "1 0 0 avec\n0 1 0 bvec\n1 1 0 cvec\n"), "f:6: the edges of the box enclose no volume"},
		{edited(t, title, ownTitle+", dimension = 2, boundary = p p f\n"), "f:23: z is 3, but the title says that the system is flat"},
		{edited(t, "-1 9 xlo", "nan 9 xlo"), "f:6: box bound nan is not finite"},
		{edited(t, "-1 9 xlo", "-1e308 1e308 xlo"), "f:6: the length of the box is not finite"},
		{edited(t, "0 8 ylo", "8 8 ylo"), "f:7: yhi 8 must be greater than ylo 8"},
		{edited(t, "0 7.5 zlo zhi", ""), `f:11: the header has no "zlo zhi" line`},
		{edited(t, "2 2.5\n", "2 0\n"), "f:14: mass 0 must be positive"},
		{edited(t, "2 2.5\n", "2 2,5\n"), `f:14: mass "2,5" is not a number`},
		{edited(t, "2 2.5\n", "1 2.5\n"), "f:14: type 1 is already on line 13"},
		{edited(t, "2 2.5\n", "2 2.5 Kr\n"), `f:14: a row of Masses must be "type mass"`},
		{edited(t, "2 2.5\n", "\n"), `f:16: Masses ends after 1 of the 2 rows that "atom types" on line 4`},
		{edited(t, masses, "Atom Type Labels\n1 Ar\n2 Ar\n"), `f:13: type label "Ar" already names type 1`},
		{edited(t, masses, "Atom Type Labels\n1 2\n2 1\n"), `f:12: type label "2" starts with a digit`},
		{edited(t, "1.25 3", "1.25 3 4"), `f:19: a row of Pair Coeffs must be "type epsilon sigma [cutoff]"`},
		{edited(t, "1.25 3", "-1.25"), "f:19: epsilon, sigma and cutoff of types 2 and 2 must be"},
		{edited(t, "1.25 3", "1.25 0"), "f:19: the cutoff is 0"},
		{edited(t, pairs, "PairIJ Coeffs\n1 2 1 1\n2 1 1 1\n"), "f:18: the pair of types 1 and 2 is already on line 17"},
		{edited(t, "# atomic", "# Full"), "f:21: the atom style is full"},
		{edited(t, "# atomic", "", "70 1 ", "70 1 -0.8 "), "f:23: the row has 9 columns, as with charges"},
		{edited(t, "0.75 0 0 0", "0.75"), "f:24: the row has 5 columns, but the first row of Atoms has 8"},
		{edited(t, "0.75 0 0 0", "0.75 0 0.5 0"), `f:24: image flag "0.5" is not an integer`},
		{edited(t, "0.75", "NaN"), "f:24: coordinate NaN is not finite"},
		{edited(t, "0.75", "1e999"), "f:24: coordinate 1e999 is not finite"},
		{edited(t, "4 2 0.25", "4 3 0.25"), "f:24: atom type 3 is out of range; it must be from 1 to 2"},
		{edited(t, "4 2 0.25", "4 Kr 0.25"), `f:24: atom type "Kr" is not defined`},
		{edited(t, "4 2 0.25", "0 2 0.25"), "f:24: atom id 0 is out of range"},
		{edited(t, "12 1 2.5", "\n# remark\n70 1 2.5"), "f:27: atom id 70 is already on line 23"},
		{edited(t, "3 atoms", "2 atoms"), `f:25: Atoms has more than the 2 rows that "atoms" on line 3`},
		{edited(t, "3 atoms", "4 atoms"), "f:27: Atoms ends after 3 of the 4 rows"},
		{edited(t, atoms, ""), "the file ends without an Atoms section"},
		{edited(t, "70 -1 -2 -3", "71 -1 -2 -3"), "f:30: there is a velocity for atom id 71, but no such atom"},
		{edited(t, "4 4 5 6", "13 4 5 6"), "f:31: there is a velocity for atom id 13, but no such atom"},
		{edited(t, "4 4 5 6", "12 4 5 6"), "f:31: atom id 12 is already on line 29"},
		{edited(t, "4 4 5 6", "4 4 5 -inf"), "f:31: velocity -inf is not finite"},
		{edited(t, "4 4 5 6", "4 4 5"), `f:31: a row of Velocities must be "id vx vy vz"`},
		{edited(t, "4 4 5 6\n", ""), "f:30: Velocities ends after 2 of the 3 rows"},
		{edited(t) + masses, "f:32: there is already a section Masses on line 11"},
		{edited(t) + "PairIJ Coeffs\n", "f:32: the file has both Pair Coeffs and PairIJ Coeffs"},
		{edited(t) + "Bonds\n\n1 1 4 12\n", "f:32: the file has a section Bonds"},
		{edited(t) + "Forces\n", `f:32: "Forces" is not a section`},
		{edited(t) + "0 bonds\n", `f:32: "0 bonds" belongs in the header`},
	} {
		if _, err := Decode(strings.NewReader(c.text), "f"); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got error %v\nwant %s", err, c.want)
		}
		wantSharesAgree(t, c.text, 2)
		wantSharesAgree(t, c.text, 5)
	}
}

func TestReadMissingFile(t *testing.T) {
	if _, err := Read("testdata/missing.data"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got error %v, want %v", err, fs.ErrNotExist)
	}
}
