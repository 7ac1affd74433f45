package rows

import (
	"io"
	"slices"
	"sync"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/md/internal/valid"
	"github.com/weft-hpc/weft/md/snapshot"
)

const (
	// batch is how many rows are formatted between two writes: a few megabytes.
	batch = 1 << 15
	// leastRows is what makes a goroutine worth starting.
	leastRows = 256
)

// Format appends the words of atom i, each with a space after it. It is called on
// several goroutines at once, and s holds only some of the atoms.
type Format func(row []byte, s *snapshot.Snapshot, i int) []byte

// Write writes head and then every row. It is collective, uses the head and the
// writer of process 0 only, and returns that writer's error in all.
func (t *Table) Write(w io.Writer, head string, format Format) error {
	var (
		err     error
		writing sync.WaitGroup
	)
	// One batch is written while the next is formatted, in the other set of buffers.
	write := func(pieces [][]byte) {
		if process.Index() != 0 {
			return
		}
		writing.Go(func() {
			for _, piece := range pieces {
				if err == nil && len(piece) > 0 {
					_, err = w.Write(piece)
				}
			}
		})
	}
	defer writing.Wait()
	write([][]byte{[]byte(head)})
	pieces, spare := make([][]byte, process.Cores()), make([][]byte, process.Cores())
	for from := 0; from < t.Atoms; from += batch {
		text := collect(formatAll(pieces, t.deal(from, from+min(batch, t.Atoms-from)), format))
		if writing.Wait(); process.Any(err != nil) {
			break
		}
		write(text)
		pieces, spare = spare, pieces
	}
	writing.Wait()
	return valid.Agree(err)
}

// formatAll formats the atoms into some of the pieces, and returns those.
func formatAll(pieces [][]byte, s *snapshot.Snapshot, format Format) [][]byte {
	n := len(s.ID)
	pieces = pieces[:min(len(pieces), 1+n/leastRows)]
	var workers sync.WaitGroup
	for k := range pieces {
		workers.Go(func() {
			first, end := n*k/len(pieces), n*(k+1)/len(pieces)
			text := pieces[k][:0]
			for i := first; i < end; i++ {
				text = format(text, s, i)
				text[len(text)-1] = '\n'
				if i == first {
					// The first row is a fair guess at the others.
					text = slices.Grow(text, len(text)*(end-first))
				}
			}
			pieces[k] = text
		})
	}
	workers.Wait()
	return pieces
}

// collect brings the text of all processes to process 0, in order.
func collect(pieces [][]byte) [][]byte {
	if process.Count() == 1 {
		return pieces
	}
	parts := make([][]byte, process.Count())
	parts[0] = slices.Concat(pieces...)
	return process.Exchange(parts)
}
