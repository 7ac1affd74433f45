package datafile

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"math"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft-hpc/weft/md/internal/formattest"
	"github.com/weft-hpc/weft/md/snapshot"
)

// TestMain fixes the seed of the property tests. -rapid.seed overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestRoundTripInAnyOrderOfRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := formattest.Draw(t)
		var b strings.Builder
		if err := Write(&b, want); err != nil {
			t.Fatal(err)
		}
		// After the title, every paragraph is header lines, a heading or rows.
		var shuffled []string
		for paragraph := range strings.SplitSeq(b.String(), "\n\n") {
			shuffled = append(shuffled, rapid.Permutation(strings.Split(paragraph, "\n")).Draw(t, "lines")...)
		}
		for _, text := range []string{b.String(), strings.Join(shuffled, "\n")} {
			if got, err := Decode(strings.NewReader(text), "f"); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("got %+v, %v from\n%s", got, err, text)
			}
		}
	})
}

// FuzzRead checks that any input is refused with its line, or gives a snapshot
// that is valid and survives a round trip.
func FuzzRead(f *testing.F) {
	f.Add(edited(f))
	f.Add(compress(f, edited(f)))
	f.Add(edited(f, title+"\n", "", "\n", "\r\n"))
	f.Add(edited(f, masses, "Atom Type Labels\n1 Ar\n2 Kr\n", "70 1 ", "70 Ar "))
	f.Add(edited(f, pairs, "PairIJ Coeffs\n1 1 1 1\n1 2 1 1\n2 2 1 1\n", atoms, "") + atoms)
	located := regexp.MustCompile(`^f:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, text string) {
		want, err := Decode(strings.NewReader(text), "f")
		if err != nil {
			if !located.MatchString(err.Error()) {
				t.Fatalf("error %q has no line", err)
			}
			return
		}
		if want.Pairs == nil {
			want.PairStyle = ""
		}
		var b bytes.Buffer
		if err := Write(&b, want); err != nil {
			t.Fatal(err)
		}
		if got, err := Decode(&b, "f"); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v\nwant %+v", got, err, want)
		}
	})
}

func TestWriteRefuses(t *testing.T) {
	for want, change := range map[string]func(*snapshot.Snapshot){
		"one word in lower case":     func(f *snapshot.Snapshot) { f.Units = "LJ" },
		"0 atoms":                    func(f *snapshot.Snapshot) { f.ID, f.Type, f.Position, f.Image, f.Velocity = nil, nil, nil, nil, nil },
		"0 atom types":               func(f *snapshot.Snapshot) { f.Types = 0 },
		"zhi 0 must be greater":      func(f *snapshot.Snapshot) { f.Hi[2] = 0 },
		"box is not finite":          func(f *snapshot.Snapshot) { f.Lo[0] = math.NaN() },
		"tilt factor is not finite":  func(f *snapshot.Snapshot) { f.Tilt[1] = math.Inf(1) },
		"1 masses for 2 atom types":  func(f *snapshot.Snapshot) { f.Mass = f.Mass[:1] },
		"mass -1":                    func(f *snapshot.Snapshot) { f.Mass[1] = -1 },
		"use lj/cut":                 func(f *snapshot.Snapshot) { f.PairStyle = "morse" },
		"the 1 pairs must be":        func(f *snapshot.Snapshot) { f.Pairs = f.Pairs[:1] },
		"the 2 pairs must be":        func(f *snapshot.Snapshot) { slices.Reverse(f.Pairs) },
		"not negative":               func(f *snapshot.Snapshot) { f.Pairs[0].Sigma = -1 },
		"3 images, 2 velocities":     func(f *snapshot.Snapshot) { f.Velocity = f.Velocity[:2] },
		"id 4 follows 4":             func(f *snapshot.Snapshot) { f.ID[1] = 4 },
		"atom 70 has type 3":         func(f *snapshot.Snapshot) { f.Type[2] = 3 },
		"position of atom 4 is not":  func(f *snapshot.Snapshot) { f.Position[0][0] = math.NaN() },
		"velocity of atom 12 is not": func(f *snapshot.Snapshot) { f.Velocity[1][2] = math.Inf(-1) },
	} {
		f := mixture()
		change(f)
		var b bytes.Buffer
		if err := Write(&b, f); err == nil || !strings.Contains(err.Error(), want) || b.Len() > 0 {
			t.Errorf("got error %v after %d bytes, want %q", err, b.Len(), want)
		}
	}
}

func TestWriteReturnsTheWritersError(t *testing.T) {
	r, w := io.Pipe()
	if err := errors.Join(r.Close(), Write(w, mixture())); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got error %v, want %v", err, io.ErrClosedPipe)
	}
}

func TestWriteLeavesOutWhatLAMMPSWouldRefuse(t *testing.T) {
	for _, names := range [][]string{{"C", "C"}, {"A", "2"}, {"A", ""}, {"A", "B C"}, {"A", "B#"}} {
		f, want := mixture(), mixture()
		f.Names, f.PairStyle, f.Pairs, want.PairStyle, want.Pairs = names, "morse", nil, "", nil
		var b bytes.Buffer
		err := Write(&b, f)
		if got, _ := Decode(&b, "f"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("names %q: got %+v, %v", names, got, err)
		}
	}
}
