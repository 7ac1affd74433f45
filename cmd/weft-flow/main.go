// Weft-flow runs measurement workflows from Hadrons parameter files. See
// docs/flow.md.
package main

import (
	"github.com/weft-hpc/weft/cmd/weft-flow/command"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/flow/dynamics"
	"github.com/weft-hpc/weft/flow/hadrons"
)

func main() {
	var modules flow.Registry
	hadrons.Register(&modules)
	dynamics.Register(&modules)
	command.Main(&modules)
}
