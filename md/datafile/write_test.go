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

	"github.com/weft-hpc/weft/md/snapshot"
)

// TestMain fixes the seed of the property tests. -rapid.seed overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func triples[T any](g *rapid.Generator[T]) *rapid.Generator[[3]T] {
	return rapid.Map(rapid.SliceOfN(g, 3, 3), func(s []T) [3]T { return [3]T(s) })
}

func drawFile(t *rapid.T) *snapshot.Snapshot {
	vector := triples(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64))
	positive := rapid.Float64Range(math.SmallestNonzeroFloat64, 1e300)
	f := &snapshot.Snapshot{
		Units: rapid.SampledFrom([]string{"", "lj", "metal"}).Draw(t, "units"),
		Lo:    triples(rapid.Float64Range(-1e300, 0)).Draw(t, "lo"),
		Hi:    triples(positive).Draw(t, "hi"),
		Types: rapid.IntRange(1, 4).Draw(t, "types"),
		ID:    rapid.SliceOfNDistinct(rapid.Int64Min(1), 1, 40, rapid.ID).Draw(t, "ids"),
	}
	slices.Sort(f.ID)
	n := len(f.ID)
	has := func(what string) bool { return rapid.Bool().Draw(t, "has "+what) }
	if has("consecutive ids") {
		for i := range f.ID {
			f.ID[i] = int64(i + 1)
		}
	}
	f.Type = rapid.SliceOfN(rapid.Int32Range(1, int32(f.Types)), n, n).Draw(t, "type")
	f.Position = rapid.SliceOfN(vector, n, n).Draw(t, "position")
	if has("tilt") {
		f.Tilt = vector.Draw(t, "tilt")
	}
	if has("masses") {
		f.Mass = rapid.SliceOfN(positive, f.Types, f.Types).Draw(t, "mass")
	}
	if has("images") {
		f.Image = rapid.SliceOfN(triples(rapid.Int32()), n, n).Draw(t, "image")
	}
	if has("velocities") {
		f.Velocity = rapid.SliceOfN(vector, n, n).Draw(t, "velocity")
	}
	if has("pairs") {
		f.PairStyle = rapid.SampledFrom([]string{"", "lj/cut", "lj/cut/opt"}).Draw(t, "style")
		unlike := has("unlike pairs")
		for i := 1; i <= f.Types; i++ {
			for j := i; j == i || unlike && j <= f.Types; j++ {
				c := triples(rapid.Float64Range(0, 100)).Draw(t, "coefficients")
				f.Pairs = append(f.Pairs, snapshot.Pair{I: i, J: j, Epsilon: c[0], Sigma: c[1], Cutoff: c[2]})
			}
		}
	}
	return f
}

func TestRoundTripInAnyOrderOfRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := drawFile(t)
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
