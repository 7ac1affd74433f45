// Weft-flow runs measurement workflows from Hadrons parameter files. See
// docs/flow.md.
package main

import (
	"github.com/weft-hpc/weft/cmd/weft-flow/command"
	"github.com/weft-hpc/weft/flow"
)

func main() {
	var modules flow.Registry
	command.Main(&modules)
}
