package lattice_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/weft-hpc/weft/lattice"
)

func TestGridFlag(t *testing.T) {
	free, plane := []lattice.FlagOption{lattice.WithGrid()}, []lattice.FlagOption{lattice.WithGrid(4, 8)}
	for _, c := range []struct {
		options []lattice.FlagOption
		args    string
		grid    []int
		refusal string
	}{
		{free, "", nil, ""},
		{free, "--grid 16.16.16.32", []int{16, 16, 16, 32}, ""},
		{plane, "", []int{4, 8}, ""},
		{plane, "--decomposition --grid=3x5", []int{3, 5}, ""},
		{plane, "--grid 4.4.4", nil, "as in 4x8"},
		{plane, "--grid 4.0", nil, "out of range"},
		{free, "--grid 4,4", nil, "whole numbers"},
		{nil, "--grid 4.4", nil, "unknown flag"},
	} {
		flags, err := lattice.ParseFlags(pflag.NewFlagSet("", pflag.ContinueOnError), strings.Fields(c.args), c.options...)
		if (err != nil) != (c.refusal != "") || err != nil && !strings.Contains(err.Error(), c.refusal) || err == nil && !slices.Equal(flags.Grid, c.grid) {
			t.Errorf("%q: got %v and %v", c.args, flags.Grid, err)
		}
	}
}

func ExampleWithGrid() {
	set := pflag.NewFlagSet("solver", pflag.ContinueOnError)
	flags := lattice.Must(lattice.ParseFlags(set, []string{"--grid", "4.4.4.6"}, lattice.WithGrid(8, 8, 8, 16)))
	g := lattice.Must(lattice.NewWith(flags.Grid, flags.Options))
	defer g.Close()
	fmt.Println(g.Extents())
	// Output: [4 4 4 6]
}
