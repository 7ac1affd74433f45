package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/weft-hpc/weft/bench"
	"github.com/weft-hpc/weft/cmd/internal/cli"
)

// race runs the liquid beside LAMMPS and GROMACS.
func (f *flags) race(ctx context.Context, w io.Writer) error {
	if err := bench.LJ.Check(f.machine.Grid, f.machine.Options); err != nil {
		return cli.WrongCall("%w", err)
	}
	suite, err := bench.NewSuite(f.machine.Options)
	if err != nil {
		return err
	}
	cells := f.machine.Grid
	if cells == nil {
		cells = []int{20, 20, 20}
	}
	atoms := 4 * float64(cells[0]) * float64(cells[1]) * float64(cells[2])
	steps := 100 * int(min(100, max(3, 128e3/atoms))) // a second or more for the fastest peer
	entries, err := suite.Race(ctx, cells, steps, 4)
	if err != nil {
		return err
	}
	if f.format == asTable {
		fmt.Fprintf(w, "Race: %d steps of %.0f atoms of liquid, best of 4, in M atom-steps/s\n", steps, atoms)
	}
	for _, e := range entries {
		switch ratio := ""; {
		case !slices.Contains(f.precisions, e.Precision):
		case f.format == asJSON:
			err = json.NewEncoder(w).Encode(map[string]*bench.Entry{race: e})
		default:
			if e.Versus != "" {
				ratio = fmt.Sprintf("%.2fx %s", e.Ratio, e.Versus)
			}
			_, err = fmt.Fprintf(w, "%-8s %-7v %2d thr %7.2f  %-26s %s\n", e.Program, e.Precision, e.Threads, e.Rate, ratio, e.Settings)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
