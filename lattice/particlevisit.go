package lattice

import (
	"slices"
	"sort"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice/internal/cell"
	"github.com/weft-hpc/weft/simd"
)

// access copies so many numbers between a slot and a value.
type access func(s *cell.Store, slot int, value []float64)

// visit calls use for each particle of this process's share, with what get finds
// for it. If put is not nil, it then stores what use has left there.
func (p *Particles) visit(width int, get access, use func(particle int, value []float64), put access) {
	switch {
	case process.Count() == 1:
		p.visitInPlace(width, get, use, put)
	case put == nil:
		p.readAtHome(width, get, use)
	default:
		p.changeAtHome(width, get, use, put)
	}
}

// valueBuffer has spare capacity, which keeps two ranks' values off one cache line.
func valueBuffer(width int) []float64 { return make([]float64, width, width+simd.MaxBytes/8) }

func (p *Particles) visitInPlace(width int, get access, use func(particle int, value []float64), put access) {
	p.must(func(c *comms.Comm) error {
		s, value := p.stores[c.Rank()], valueBuffer(width)
		for slot, particle := range s.All() {
			get(s, slot, value)
			if use(particle, value); put != nil {
				put(s, slot, value)
			}
		}
		return nil
	})
}

// home returns the process that gave a particle's position.
func (p *Particles) home(particle int) int { return sort.SearchInts(p.shares, particle+1) - 1 }

// useRecords passes on records, each a particle's number followed by its value.
func useRecords(records []float64, width int, use func(particle int, value []float64)) {
	for record := range slices.Chunk(records, 1+width) {
		use(int(record[0]), record[1:])
	}
}

// A rank's batches hold batchTotal numbers in all, unless that would leave fewer
// than leastBatch for each process.
const batchTotal, leastBatch = 8192, 480

// readAtHome streams each particle's value to its home, so the memory it takes
// does not grow with the particles. A rank sends to the one that has the same
// place in the other process.
func (p *Particles) readAtHome(width int, get access, use func(particle int, value []float64)) {
	each := len(p.local())
	p.must(func(c *comms.Comm) error {
		stream := comms.NewStream(c, max(leastBatch, batchTotal/process.Count()), func(_ int, batch []float64) { useRecords(batch, width, use) })
		s, record, place := p.stores[c.Rank()], valueBuffer(1+width), c.Rank()%each
		for slot, particle := range s.All() {
			record[0] = float64(particle)
			get(s, slot, record[1:])
			stream.Send(p.home(particle)*each+place, record...)
		}
		stream.Close()
		return nil
	})
}

// changeAtHome sends each particle's value to its home and back.
func (p *Particles) changeAtHome(width int, get access, use func(particle int, value []float64), put access) {
	records, value := make([][]float64, process.Count()), make([]float64, width)
	for _, s := range p.local() {
		for slot, particle := range s.All() {
			get(s, slot, value)
			records[p.home(particle)] = append(append(records[p.home(particle)], float64(particle)), value...)
		}
	}
	records = process.Exchange(records)
	for _, from := range records {
		useRecords(from, width, use)
	}
	records = process.Exchange(records)
	for _, s := range p.local() {
		for slot, particle := range s.All() {
			from := &records[p.home(particle)]
			put(s, slot, (*from)[1:])
			*from = (*from)[1+width:]
		}
	}
}
