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
	if process.Count() > 1 {
		p.visitAtHome(width, get, use, put)
		return
	}
	p.must(func(c *comms.Comm) error {
		// The spare capacity keeps two ranks' values off one cache line.
		s, value := p.stores[c.Rank()], make([]float64, width, width+simd.MaxBytes/8)
		for slot, particle := range s.All() {
			get(s, slot, value)
			if use(particle, value); put != nil {
				put(s, slot, value)
			}
		}
		return nil
	})
}

// visitAtHome sends each particle's value to the process that gave its position.
func (p *Particles) visitAtHome(width int, get access, use func(particle int, value []float64), put access) {
	home := func(particle int) int { return sort.SearchInts(p.shares, particle+1) - 1 }
	records, value := make([][]float64, process.Count()), make([]float64, width)
	for _, s := range p.local() {
		for slot, particle := range s.All() {
			get(s, slot, value)
			records[home(particle)] = append(append(records[home(particle)], float64(particle)), value...)
		}
	}
	records = process.Exchange(records)
	for _, from := range records {
		for record := range slices.Chunk(from, 1+width) {
			use(int(record[0]), record[1:])
		}
	}
	if put == nil {
		return
	}
	records = process.Exchange(records)
	for _, s := range p.local() {
		for slot, particle := range s.All() {
			from := &records[home(particle)]
			put(s, slot, (*from)[1:])
			*from = (*from)[1+width:]
		}
	}
}
