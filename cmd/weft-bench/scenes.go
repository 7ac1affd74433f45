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

// scenes plays those that are named, or all.
func (f *flags) scenes(ctx context.Context, names []string, w io.Writer) error {
	var known []string
	for _, scene := range bench.Scenes() {
		known = append(known, scene.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return cli.WrongCall("unknown scene %q: use some of %v", name, known)
		}
	}
	suite, err := bench.NewSuite(f.machine.Options)
	if err != nil {
		return err
	}
	if f.format == asTable {
		fmt.Fprintf(w, "M atom-steps/s on one thread, best of 3\n%-22s %8s %8s %8s %8s %7s %7s\n", "scene", "atoms", "double", "mixed", "LAMMPS", "double", "mixed")
	}
	for _, scene := range bench.Scenes() {
		if len(names) > 0 && !slices.Contains(names, scene.Name) {
			continue
		}
		switch h, failure := suite.Play(ctx, scene, 3); {
		case failure != nil:
			err = failure
		case f.format == asJSON:
			err = json.NewEncoder(w).Encode(h)
		case h.LAMMPS == 0:
			_, err = fmt.Fprintf(w, "%-22s %8d %8.1f %8.1f not installed\n", h.Scene, h.Atoms, h.Double, h.Mixed)
		default:
			_, err = fmt.Fprintf(w, "%-22s %8d %8.1f %8.1f %8.2f %6.1fx %6.1fx\n", h.Scene, h.Atoms, h.Double, h.Mixed, h.LAMMPS, h.Double/h.LAMMPS, h.Mixed/h.LAMMPS)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
