package xyz

import (
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft-hpc/weft/md/internal/formattest"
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
		want.PairStyle, want.Pairs = "", nil
		want.Step, want.Time = rapid.Int64Min(0).Draw(t, "step"), rapid.Float64Range(0, 1e300).Draw(t, "time")
		if rapid.Bool().Draw(t, "has odd names") {
			names := rapid.SampledFrom([]string{"C", "N", "Ar", "ar", "2", "Type_1", `a"b\`, "x=y", "#"})
			want.Names = rapid.SliceOfN(names, want.Types, want.Types).Draw(t, "names")
		}
		if rapid.Bool().Draw(t, "has forces") {
			want.Force = slices.Clone(want.Position)
		}
		for i := range want.Velocity {
			if want.Flat {
				want.Velocity[i][2] = 0
			}
		}
		var b strings.Builder
		if err := Write(&b, want); err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(b.String(), "\n")
		text := strings.Join(append(lines[:2:2], rapid.Permutation(lines[2:]).Draw(t, "rows")...), "\n")
		if got, err := Decode(strings.NewReader(text), "f", 0); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v from\n%s", got, err, text)
		}
	})
}
