package nersc

import (
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

// The field moves in pieces of at most pieceSites sites, which is 19 MB. The file
// moves in chunks of chunkLinks links, which stay in the cache.
const (
	pieceSites = 1 << 15
	chunkLinks = 1 << 11
)

// pieces cuts a grid into regions, in the file's order.
func pieces(extents []int, most int) []lattice.Region {
	last, slice := len(extents)-1, 1
	if last < 0 {
		return []lattice.Region{{ColumnMajor: true}}
	}
	for _, n := range extents[:last] {
		slice *= n
	}
	var all []lattice.Region
	for x, step := 0, max(1, most/slice); x < extents[last]; x += step {
		for _, r := range pieces(extents[:last], most) {
			r.Corner, r.Extents = append(r.Corner, x), append(r.Extents, min(step, extents[last]-x))
			all = append(all, r)
		}
	}
	return all
}

// mover takes a field to or from a file of process 0.
type mover struct {
	format  Format
	regions []lattice.Region
	buffer  []float64
	chunk   []byte
	// share copies a piece between the field and process 0. All processes call it.
	share func(lattice.Region, []float64)
}

func newMover(g *lattice.Grid, format Format, share func(lattice.Region, []float64)) *mover {
	return &mover{format, pieces(g.Extents(), pieceSites), make([]float64, min(g.Volume(), pieceSites)*siteLinks*linkReals), format.buffer(chunkLinks), share}
}

func (m *mover) piece(i int) []float64 {
	size := siteLinks * linkReals
	for _, n := range m.regions[i].Extents {
		size *= n
	}
	return m.buffer[:size]
}

// lead has process 0 run file, which calls share for each piece.
func (m *mover) lead(file func(share func(piece int)) error) error {
	share := func(i, _ int) { m.share(m.regions[i], m.piece(i)) }
	return process.Lead(func(announce func(int, int)) error {
		return file(func(i int) {
			announce(i, i+1)
			share(i, i+1)
		})
	}, share)
}

// chunks calls move with each chunk of a piece, and room for it as the file has it. If
// that is just as large, it is the chunk's own memory.
func (m *mover) chunks(piece int, move func(links []float64, data []byte) error) error {
	for links := m.piece(piece); len(links) > 0; {
		n := min(chunkLinks, len(links)/linkReals)
		data := m.chunk
		if m.format.linkBytes() == 8*linkReals {
			data = simd.Bytes(links)
		}
		if err := move(links[:n*linkReals], data[:n*m.format.linkBytes()]); err != nil {
			return err
		}
		links = links[n*linkReals:]
	}
	return nil
}
