// Weft-md runs molecular dynamics with a pair potential. With no flags it melts a
// crystal of 32,000 atoms and writes the trajectory. See docs/weft-md.md.
package main

import (
	"context"
	"io"

	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/lattice"
)

const about = `Usage: weft-md [flags]

Molecular dynamics of Lennard-Jones atoms, or of any pair potential.
With no flags it melts 32,000 atoms for 1,000 steps and writes md.h5md.`

const examples = `  weft-md --cells 40 --precision mixed --steps 5000 --out melt.h5md
  weft-md --ensemble npt --temperature 0.85 --pressure 1.27 --cutoff 3 --tail --steps 20000 --equilibrate 5000
  weft-md --input argon.data --units real --pair "1 1 0.238 3.405 8.5" --dt 5 --plot argon.png
  weft-md --potential "exp(-6*(r-1.1)) - 2*exp(-3*(r-1.1))" --cutoff 3
  weft-md --ensemble langevin --steps 100000000 --every 10000 --out long.h5md --resume`

func main() { cli.Main(command) }

func command(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c := cli.New("weft-md", about, examples, stdout, stderr)
	f := defineFlags(c)
	return c.Run(func() (err error) {
		f.machine, err = lattice.ParseFlags(c.Flags, args)
		return err
	}, func() error {
		if err := f.checkWords(); err != nil {
			return err
		}
		return simulate(ctx, f, stdout, stderr)
	})
}
