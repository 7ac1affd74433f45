package dynamics

import (
	"context"
	"fmt"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
)

// Atoms is the object that passes from one module to the next.
type Atoms struct {
	// State is this process's share. Modules that need it must not change it.
	State *md.State
	// Count and Density are those of all processes' atoms, and are known when the
	// maker is planned. After a barostat, Density is that before it.
	Count   int
	Density float64
}

// Free drops the state.
func (a *Atoms) Free() { a.State = nil }

// stateBytes is an atom's id, position, image and velocity.
const stateBytes = 8 + 24 + 12 + 24

// share returns the bytes in a process, given those of an atom.
func (a *Atoms) share(bytes float64) int {
	return int(min(1<<60, bytes*float64(a.Count)/float64(process.Count())))
}

// FCC is MDynamics::FCC. It makes the [Atoms] of a face-centred cubic crystal, at rest.
type FCC struct {
	Cells   Cells   `xml:"cells"`
	Density float64 `xml:"density"`
}

// Plan implements [flow.Module].
func (m *FCC) Plan(p *flow.Plan) (flow.Task, error) {
	count := 4.0
	for _, n := range m.Cells {
		count *= float64(max(0, n))
	}
	if count < 1 || count > lattice.MaxParticles {
		return nil, fmt.Errorf("option cells gives %.3g atoms: a run takes from 1 to %d", count, lattice.MaxParticles)
	}
	if !(m.Density > 0) {
		return nil, fmt.Errorf("option density is %g: it must be positive", m.Density)
	}
	out := &Atoms{Count: int(count), Density: m.Density}
	flow.Make(p, "", out, out.share(stateBytes))
	return func(context.Context, *flow.Run) (err error) {
		out.State, err = md.FCC(m.Cells, m.Density)
		return err
	}, nil
}
