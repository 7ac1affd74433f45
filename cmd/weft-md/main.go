// Weft-md runs molecular dynamics of Lennard-Jones atoms. With no flags it melts
// a crystal of 32,000 atoms and writes the trajectory. See docs/weft-md.md.
package main

import (
	"context"
	"io"

	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/lattice"
)

const about = `Usage: weft-md [flags]

Molecular dynamics of one kind of Lennard-Jones atom at constant energy.
With no flags it melts 32,000 atoms for 1,000 steps and writes md.h5md.`

const examples = `  weft-md --cells 40 --precision mixed --steps 5000 --out melt.h5md
  weft-md --input liquid.data --cutoff 3 --tail --steps 0 --out none
  weft-md --input argon.data --units real --pair "1 1 0.238 3.405 8.5" --dt 5`

func main() { cli.Main(command) }

func command(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c := cli.New("weft-md", about, examples, stdout, stderr)
	f := defineFlags(c)
	return c.Run(func() (err error) {
		f.machine, err = lattice.ParseFlags(c.Flags, args)
		return err
	}, func() error {
		if err := f.check(); err != nil {
			return err
		}
		return simulate(ctx, f, stdout, stderr)
	})
}
