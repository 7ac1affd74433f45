package hadrons

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/internal/hdf5"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/simd"
)

// Baryon is MContraction::Baryon. It makes [Correlators] in the order of Gammas, and
// writes them to Output.TRAJECTORY.h5, or without Trace to Output_Matrix.TRAJECTORY.h5.
type Baryon struct {
	Q1 string `xml:"q1"`
	Q2 string `xml:"q2"`
	Q3 string `xml:"q3"`
	// Quarks and Shuffle are as in a [qcd.BaryonChannel], such as "udu" and "123".
	Quarks  string `xml:"quarks"`
	Shuffle string `xml:"shuffle"`
	SinkQ1  string `xml:"sinkq1"`
	SinkQ2  string `xml:"sinkq2"`
	SinkQ3  string `xml:"sinkq3"`
	// SimSink has all three quarks at one site of the sink. Otherwise each is summed
	// over space on its own.
	SimSink bool         `xml:"sim_sink"`
	Gammas  BaryonGammas `xml:"gammas"`
	// Without Trace the result is a spin matrix, which no Parity projects.
	Trace  bool             `xml:"trace"`
	Parity qcd.BaryonParity `xml:"parity"`
	Output string           `xml:"output"`
}

var (
	threeLetters = regexp.MustCompile(`^[!-~]{3}$`)
	threePlaces  = regexp.MustCompile(`^(123|132|213|231|312|321)$`)
)

func (m *Baryon) check() error {
	switch {
	case !threeLetters.MatchString(m.Quarks):
		return fmt.Errorf("option quarks is %.40q: it must be three ASCII letters, such as udu", m.Quarks)
	case !threePlaces.MatchString(m.Shuffle):
		return fmt.Errorf("option shuffle is %.40q: it must be a permutation of 123", m.Shuffle)
	case m.SimSink && (m.SinkQ1 != m.SinkQ2 || m.SinkQ1 != m.SinkQ3):
		return fmt.Errorf("option sim_sink is true, so the sinks %q, %q and %q must be one and the same", m.SinkQ1, m.SinkQ2, m.SinkQ3)
	case len(m.Gammas) == 0:
		return errNoGammas
	case m.Parity.Check() != nil && (m.Trace || m.Parity != 0):
		return fmt.Errorf("option parity is %d: it must be 1 or -1, or may be 0 if trace is false", m.Parity)
	}
	return nil
}

// Plan implements [flow.Module].
func (m *Baryon) Plan(p *flow.Plan) (flow.Task, error) {
	g, errGrid := spacetime(p)
	err := m.check()
	var quarks [3]propagator
	var sinks [3]sink
	for i, names := range [][2]string{{m.Q1, m.SinkQ1}, {m.Q2, m.SinkQ2}, {m.Q3, m.SinkQ3}} {
		var errQuark, errSink error
		quarks[i], errQuark = input[propagator](p, fmt.Sprint("q", i+1), names[0])
		sinks[i], errSink = input[sink](p, fmt.Sprint("sinkq", i+1), names[1])
		err = cmp.Or(err, errQuark, errSink)
	}
	if err := cmp.Or(err, errGrid); err != nil {
		return nil, err
	}
	stem, list, shape, size := m.Output, "baryon", []int{g.Extents()[timeAxis]}, complexBytes
	if !m.Trace {
		// Grid gives a spin matrix a Lorentz and a colour index of size 1.
		list, shape, size = "baryonMat", append(shape, 1, 4, 4, 1), 16*size
		if stem != "" {
			stem += "_Matrix"
		}
	}
	out := new(Correlators)
	flow.Make(p, "", out, len(m.Gammas)*shape[0]*size)
	file, err := planRecords(p, stem, list, "baryon", flow.Text("q1", m.Q1), flow.Text("q2", m.Q2), flow.Text("q3", m.Q3), sourceColumn(quarks[:]...), flow.Text("quarks", m.Quarks))
	return func(_ context.Context, r *flow.Run) (err error) {
		if out.Records, err = m.correlators(quarks, sinks); err != nil {
			return err
		}
		return file.write(r, len(m.Gammas), func(record *group, i int) {
			m.describe(record.child("info"), m.Gammas[i])
			record.array("corr", out.Records[i], shape...)
		})
	}, err
}

func (m *Baryon) channel(ends Ends) qcd.BaryonChannel {
	c := qcd.BaryonChannel{Quarks: m.Quarks, Source: ends.Left, Sink: ends.Right}
	for i := range c.Shuffle {
		c.Shuffle[i] = int(m.Shuffle[i] - '0')
	}
	return c
}

func (m *Baryon) correlators(quarks [3]propagator, sinks [3]sink) (records [][]complex128, err error) {
	contract := m.contraction(quarks, sinks)
	for _, ends := range m.Gammas {
		matrices, err := contract(m.channel(ends))
		if err != nil {
			return nil, err
		}
		var record []complex128
		if m.Trace {
			record = m.Parity.Trace(matrices)
		} else {
			for _, matrix := range matrices {
				record = append(record, simd.View[complex128](matrix.Data)...)
			}
		}
		records = append(records, record)
	}
	return records, nil
}

// contraction returns the function that gives a channel's spin matrix for each time.
func (m *Baryon) contraction(quarks [3]propagator, sinks [3]sink) func(qcd.BaryonChannel) ([]expr.Value, error) {
	q := [3]expr.Expr{matrix(quarks[0]), matrix(quarks[1]), matrix(quarks[2])}
	if m.SimSink {
		return func(c qcd.BaryonChannel) ([]expr.Value, error) { return qcd.BaryonMatrix(q, c, sinks[0].weight()) }
	}
	type pair struct {
		propagator
		sink
	}
	var sunk [3][3][]expr.Value
	sums := map[pair][]expr.Value{}
	for i, quark := range quarks {
		for j, at := range sinks {
			key := pair{quark, at}
			if m.Quarks[i] == m.Quarks[j] && sums[key] == nil {
				sums[key] = qcd.Sink(q[i], at.weight())
			}
			sunk[i][j] = sums[key]
		}
	}
	return func(c qcd.BaryonChannel) ([]expr.Value, error) { return qcd.SunkBaryonMatrix(sunk, c) }
}

func (m *Baryon) describe(info *group, ends Ends) {
	info.text("gammaA_left", ends.Left.A.String())
	info.text("gammaB_left", ends.Left.B.String())
	info.text("gammaA_right", ends.Right.A.String())
	info.text("gammaB_right", ends.Right.B.String())
	var left []byte
	for _, place := range m.channel(ends).Shuffle {
		left = append(left, m.Quarks[place-1])
	}
	info.text("quarksR", m.Quarks)
	info.text("quarksL", string(left))
	info.text("shuffle", m.Shuffle)
	var parity int32
	if m.Trace {
		parity = int32(m.Parity)
	}
	info.check(hdf5.SetArray(info.file, info.path, "parity", parity))
}
