package hadrons

import (
	"cmp"
	"context"

	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/qcd"
)

const (
	timeAxis     = 3
	complexBytes = 16
)

// Correlators is the object that a contraction makes, in every process.
type Correlators struct {
	// Records are in the order of the file. Each has a number for each time, or for an
	// untraced baryon the 16 of a spin matrix, row by row.
	Records [][]complex128
}

// Free drops the records.
func (c *Correlators) Free() { c.Records = nil }

// Meson is MContraction::Meson. It makes [Correlators], sorted by the sink's gamma, and
// writes them to Output.TRAJECTORY.h5 unless Output is empty.
type Meson struct {
	Q1     string     `xml:"q1"`
	Q2     string     `xml:"q2"`
	Gammas GammaPairs `xml:"gammas"`
	Sink   string     `xml:"sink"`
	Output string     `xml:"output"`
}

// Plan implements [flow.Module].
func (m *Meson) Plan(p *flow.Plan) (flow.Task, error) {
	if len(m.Gammas) == 0 {
		return nil, errNoGammas
	}
	g, errGrid := spacetime(p)
	q1, err1 := input[propagator](p, "q1", m.Q1)
	q2, err2 := input[propagator](p, "q2", m.Q2)
	at, errSink := input[sink](p, "sink", m.Sink)
	if err := cmp.Or(err1, err2, errSink, errGrid); err != nil {
		return nil, err
	}
	out, times := new(Correlators), g.Extents()[timeAxis]
	flow.Make(p, "", out, len(m.Gammas)*times*complexBytes)
	file, err := planRecords(p, m.Output, "meson", "meson", flow.Text("q1", m.Q1), flow.Text("q2", m.Q2), sourceColumn(q1, q2), flow.Text("sink", m.Sink))
	return func(_ context.Context, r *flow.Run) error {
		pairs := m.Gammas.sorted()
		out.Records = qcd.Meson(matrix(q1), matrix(q2), pairs, at.weight())
		return file.write(r, len(pairs), func(record *group, i int) {
			record.text("gamma_snk", pairs[i].Sink.String())
			record.text("gamma_src", pairs[i].Source.String())
			record.array("corr", out.Records[i], times)
		})
	}, err
}
