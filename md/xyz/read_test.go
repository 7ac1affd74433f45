package xyz

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/weft-hpc/weft/md/internal/formattest"
	"github.com/weft-hpc/weft/md/snapshot"
)

// mixture returns what testdata/mixture.xyz holds.
func mixture() *snapshot.Snapshot {
	return &snapshot.Snapshot{
		Units: "lj", Step: 20, Time: 0.1,
		Lo: [3]float64{-1, 0, 0}, Hi: [3]float64{9, 8, 7.5}, Tilt: [3]float64{0.5, 0, -1}, Open: [3]bool{2: true},
		Types: 2, Names: []string{"Kr", "Ar"}, Mass: []float64{2.5, 1},
		ID: []int64{1, 2, 3}, Type: []int32{1, 2, 1},
		Position: [][3]float64{{0.25, 0.5, 0.75}, {2.5, 2, 0.3}, {1.5, 2, 3}},
		Velocity: [][3]float64{{4, 5, 6}, {0.1, 0.2, 0.3}, {-1, -2, -3}},
	}
}

const lattice = `Lattice="10 0 0 0.5 8 0 0 -1 7.5"`

// edited returns testdata/mixture.xyz after replacements: old, new, old, new...
func edited(t testing.TB, edits ...string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/mixture.xyz")
	if err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(string(content), "\r\n", "\n")
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(text, edits[i]) {
			t.Fatalf("the sample does not contain %q", edits[i])
		}
		text = strings.ReplaceAll(text, edits[i], edits[i+1])
	}
	return text
}

// withColumn is edited with one more property in front, whose words in the rows are a,
// b and c.
func withColumn(t testing.TB, property, a, b, c string, edits ...string) string {
	return edited(t, append([]string{"Properties=", "Properties=" + property + ":", "Kr 0.25", a + " Kr 0.25", "Ar 2.5", b + " Ar 2.5", "Kr 1.5", c + " Kr 1.5"}, edits...)...)
}

// read decodes a frame from a stream, and checks that the shares of a file add up to
// the same snapshot or error.
func read(t *testing.T, text string, frame int) (*snapshot.Snapshot, error) {
	t.Helper()
	whole, wantErr := Decode(iotest.HalfReader(strings.NewReader(text)), "f", frame)
	for _, shares := range []int{1, 4} {
		first, sameError := 0, false
		for share := range shares {
			got, err := readShare(strings.NewReader(text), "f", frame, share, shares)
			if sameError = sameError || fmt.Sprint(err) == fmt.Sprint(wantErr); err != nil || wantErr != nil {
				continue
			}
			if first += len(got.ID); !reflect.DeepEqual(got, formattest.Part(whole, first-len(got.ID), first)) {
				t.Errorf("share %d of %d is %+v, of %+v", share, shares, got, whole)
			}
		}
		if !sameError || wantErr == nil && first != len(whole.ID) {
			t.Errorf("%d shares gave %d atoms, and none gave the error %v", shares, first, wantErr)
		}
	}
	return whole, wantErr
}

func TestReadAccepts(t *testing.T) {
	type S = snapshot.Snapshot
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := io.WriteString(w, edited(t)); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress")
	}
	numbered := func(s *S) { s.Type, s.Names, s.Mass = []int32{2, 1, 2}, nil, []float64{1, 2.5} }
	for name, c := range map[string]struct {
		text   string
		change func(*S)
	}{
		"plain":                            {edited(t), nil},
		"gzip":                             {zipped.String(), nil},
		"CRLF, tabs and a byte-order mark": {"\uFEFF" + edited(t, "\n", "\r\n", " ", "\t"), nil},
		"blank lines and comments":         {"\n" + edited(t, "\n", " # remark\n \n# a=b\n"), nil},
		"no final newline":                 {strings.TrimSpace(edited(t)), nil},
		"upper case":                       {strings.ToUpper(edited(t)), func(s *S) { s.Names = []string{"KR", "AR"} }},
		"spaces around =":                  {edited(t, "=", " = "), nil},
		"single quotes":                    {edited(t, `"`, "'"), nil},
		"no quotes":                        {edited(t, `"`, ""), nil},
		"braces":                           {edited(t, lattice, "Lattice={10 0 0 0.5 8 0 0 -1 7.5}"), nil},
		"matrix":                           {edited(t, lattice, `"Lattice"=[[10, 0, 0], [0.5, 8, 0], [0, -1, 7.5]]`, `"T T F"`, "[true, True, FALSE]"), nil},
		"prose":                            {edited(t, lattice, `Bob's fcc lattice, 'twas note="a \" Step=9" `+lattice), nil},
		"diagonal":                         {edited(t, lattice, `Lattice="10 8 7.5"`), func(s *S) { s.Tilt = [3]float64{} }},
		"no pbc":                           {edited(t, `pbc="T T F"`, ""), func(s *S) { s.Open[2] = false }},
		"one pbc":                          {edited(t, `"T T F"`, "0"), func(s *S) { s.Open = [3]bool{true, true, true} }},
		"other meanings":                   {edited(t, "=lj", "=angstrom", "Time=0.1", "Time=12:30"), func(s *S) { s.Units, s.Time = "", 0 }},
		"Fortran exponent":                 {edited(t, "0.75", "7.5D-01"), nil},
		"separate components":              {edited(t, "pos:R:3", "x:R:1:y:R:1:z:R:1", "velo:R:3", "vx:R:1:vy:R:1:vz:R:1"), nil},
		"unknown column":                   {withColumn(t, "note:S:2", "a #b", "c d", "e f"), nil},
		"no charge":                        {withColumn(t, "initial_charges:R:1", "0", "-0.0", "0e0", "Step", "charge=0 Step"), nil},
		"atomic numbers":                   {edited(t, "species:S", "Z:I", "Kr", "36", "Ar", "18"), nil},
		"numbers as species":               {edited(t, "Kr", "2", "Ar", "1"), numbered},
		"OVITO's unnamed types":            {edited(t, "Kr", "Type_2", "Ar", "Type_1"), numbered},
		"names as types":                   {edited(t, "species:S", "type:S"), nil},
		"type column": {withColumn(t, "type:I:1", "3", "1", "3"), func(s *S) {
			s.Types, s.Type, s.Names, s.Mass = 3, []int32{3, 1, 3}, []string{"Ar", "Type_2", "Kr"}, []float64{1, 1, 2.5}
		}},
		"species changed since Weft wrote them": {withColumn(t, "type:I:1", "1", "2", "1", "Step", `weft_types=2 weft_names="A B" weft_hi="5 5 5" Step`, "Kr", "C"),
			func(s *S) { s.Names = []string{"A", "Ar"} }},
		"ids": {withColumn(t, "id:I:1", "70", "12", "4"), func(s *S) {
			s.ID = []int64{4, 12, 70}
			slices.Reverse(s.Position)
			slices.Reverse(s.Velocity)
		}},
		"momenta in reduced units": {edited(t, "velo", "momenta", "4 5 6", "10 12.5 15", "-1 -2 -3", "-2.5 -5 -7.5"), nil},
		"the units of libAtoms": {edited(t, " units=lj", "", "masses", "mass", "2.5 4", "8685.05 4", "2.5 -1", "8685.05 -1", "0.3 1 ", "0.3 4140.318 "), func(s *S) {
			s.Units, s.Time, s.Mass = "metal", 1e-4, []float64{83.798, 39.948}
			s.Velocity = [][3]float64{{4000, 5000, 6000}, {100, 200, 300}, {-1000, -2000, -3000}}
		}},
	} {
		want := mixture()
		if c.change != nil {
			c.change(want)
		}
		for _, frame := range []int{0, -1} {
			if got, err := read(t, c.text, frame); err != nil || !formattest.Near(got, want, 1e-6) {
				t.Errorf("%s: got %+v, %v\nwant %+v", name, got, err, want)
			}
		}
	}
}

func TestReadRefuses(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"", "f:1: the file is empty"},
		{"title\n" + edited(t), `f:1: "title" is not an atom count`},
		{"3\n", "f:1: the file ends before the comment line"},
		{"1\n\nAr 0 0 0\n", "f:2: the frame has no Lattice"},
		{"1\n" + strings.Repeat("x", maxLine), "f:2: the line is longer than 4194304 bytes"},
		{edited(t, lattice, ""), "f:2: the frame has no Lattice"},
		{edited(t, "3\nL", "0\nL"), "f:1: the atom count 0 is out of range"},
		{edited(t, "3\nL", "2147483648\nL"), "f:1: the atom count 2147483648 is out of range"},
		{edited(t, "3\nL", "2\nL"), "f:5: \"Kr 1.5 2 3 2.5 -1 -2 -3\" follows the 2 atoms that line 1 calls for"},
		{edited(t, "3\nL", "4\nL"), "f:5: the frame ends after 3 of the 4 atoms"},
		{edited(t, "3\nL", "4\nL") + edited(t), "f:6: another frame starts after 3 of the 4 atoms"},
		{edited(t, " 7.5", ""), "f:2: lattice has 8 numbers"},
		{edited(t, " 7.5", " nan"), `f:2: "nan" in lattice is not a finite number`},
		{edited(t, " 7.5", " 0"), "f:2: Lattice: the edges of the box enclose no volume"},
		{edited(t, "Step", `Lattice="1 1 1" Step`), "f:2: the key lattice is there twice"},
		{edited(t, "=lj", `="lj`), `f:2: the value of "units" opens with " and is never closed`},
		{edited(t, "T T F", "T T"), `f:2: pbc "T T" is not three flags`},
		{edited(t, "Step", "dimension=2 Step"), "f:3: the atom leaves the plane"},
		{edited(t, "pos:R:3", "pos:R"), `f:2: "pos:r:masses" in Properties is not`},
		{edited(t, "pos:R:3", "pos:R:2"), "f:2: pos has 2 columns"},
		{edited(t, "pos:R:3", "place:R:3"), "f:2: Properties has no positions"},
		{edited(t, "velo:R:3", "pos:R:3"), "f:2: Properties has pos twice"},
		{edited(t, "velo:R:3", "a:R:9999999999"), "f:2: Properties has more than 1048576 columns"},
		{edited(t, "velo:R:3", "velo:R:3:momenta:R:3"), "f:2: Properties has both momenta and velo"},
		{edited(t, "velo", "momenta", "=lj", "=si"), "f:2: momenta cannot be turned into si units"},
		{edited(t, "velo", "momenta", "masses", "weights", "Ar", "A"), `f:4: the file has momenta, but the mass of "A" is unknown`},
		{edited(t, "Properties", "Columns"), "f:3: the row has 8 columns, not species, x, y and z"},
		{edited(t, " 0.2 0.3", ""), "f:4: the row has 6 columns, but Properties on line 2 calls for 8"},
		{edited(t, "0.75", "0,75"), `f:3: coordinate "0,75" is not a number`},
		{edited(t, "5 6", "5 inf"), "f:3: velocity inf is not finite"},
		{edited(t, "2.5 4", "0 4"), "f:3: mass 0 must be positive"},
		{edited(t, "2.5 -1", "3 -1"), "f:5: the mass is 3 here and 2.5 on line 3"},
		{edited(t, "species:S", "Z:I", "Kr", "119"), "f:3: atomic number 119 is out of range"},
		{edited(t, "Step", "charge=-1 Step"), "f:2: the frame has charges"},
		{withColumn(t, "Charge:R:1", "0", "0.1", "0"), "f:4: the file has charges"},
		{withColumn(t, "bonds:S:1", "_", "2(1)", "_"), "f:4: the file has bonds"},
		{withColumn(t, "id:I:1", "7", "8", "7"), "f:5: atom id 7 is already on line 3"},
		{withColumn(t, "type:I:1", "0", "1", "0"), "f:3: atom type 0 is out of range"},
		{withColumn(t, "type:I:1", "1", "1", "1"), "f:4: type 1 is Ar here and Kr on line 3"},
		{withColumn(t, "type:I:1", "1", "2", "1", "Step", "weft_types=2 weft_names=A Step"), "f:2: weft_names has 1 names for 2 types"},
	} {
		if _, err := read(t, c.text, 0); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got error %v\nwant %s", err, c.want)
		}
	}
}

func TestFrames(t *testing.T) {
	// The last of the four frames is cut short, as by a kill.
	text := edited(t, "Step=20", "Step=0") + "\n1\nLattice=\"1 1 1\" Step=1\nH 0 0 0\n" + edited(t, "Step=20", "Step=2") + edited(t, "Kr 1.5 2 3 2.5 -1 -2 -3\n", "")
	for frame, step := range map[int]int64{0: 0, 1: 1, 2: 2, -2: 2, -3: 1, -4: 0} {
		if got, err := read(t, text, frame); err != nil || got.Step != step {
			t.Errorf("frame %d: got %+v, %v", frame, got, err)
		}
	}
	for frame, want := range map[int]string{
		3: "f:18: the frame ends after 2 of the 3 atoms that line 15", -1: "f:18: the frame ends after 2",
		4: "f:18: there is no frame 4, since the file has 4", -5: "f:18: there is no frame -5", math.MinInt: "f:18: there is no frame -",
	} {
		if _, err := read(t, text, frame); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("frame %d: got error %v\nwant %s", frame, err, want)
		}
	}
}

func TestFalseCountsTakeNoMemory(t *testing.T) {
	for _, text := range []string{edited(t, "3\nL", "2147483647\nL"), edited(t, "velo:R:3", "a:R:1000000"), edited(t, "velo:R:3", "velo:R:1000000")} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Decode(strings.NewReader(text), "f", 0)
		if runtime.ReadMemStats(&after); err == nil || after.TotalAlloc-before.TotalAlloc > 400_000 {
			t.Errorf("got error %v after taking %d bytes", err, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

// FuzzRead checks that any input is refused with its line, or gives a snapshot that
// can be written.
func FuzzRead(f *testing.F) {
	f.Add(edited(f), 0)
	f.Add(edited(f, "velo", "momenta")+edited(f, "10 0 0", "0 0 -10"), -1)
	f.Add(withColumn(f, "type:I:1", "1", "2", "1", "Step", `weft_types=2 weft_names="A B" weft_masses=[1,2] Step`), 0)
	located := regexp.MustCompile(`^f:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, text string, frame int) {
		s, err := Decode(strings.NewReader(text), "f", frame)
		if err == nil {
			err = Write(io.Discard, s)
		}
		if err != nil && !located.MatchString(err.Error()) {
			t.Fatal(err)
		}
	})
}
