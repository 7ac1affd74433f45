package mesh

import (
	"math/bits"
	"slices"

	"github.com/weft-hpc/weft/comms"
)

// A face that cuts through the lanes needs only some of each vector. So a message
// is laid out like a field, but moves pack the lanes of several sites into one of
// its sites. The receiver plans the message, and tells the sender.

const (
	planTag comms.Tag = iota
	haloTag
)

// traffic is what passes between this rank and a peer for one halo.
type traffic struct {
	peer  int
	sites int      // of the message
	moves []uint32 // into an export, or out of an import

	// These serve an import while the plan is built.
	orders []uint32
	open   map[int]*berth // by length
}

// An order asks the sender for some lanes of a run of vectors. Its words are those of
// a move, with the set of lanes, and above that the first lane that they go to, in
// place of the pattern.
const orderLaneBits = 16

// berth is a run of a message's sites, of which the first lanes are taken.
type berth struct{ first, lanes int }

// longestBerth cuts a long row into pieces that can share their vectors.
const longestBerth = 32

func (h *halo) importFrom(peer int) *traffic {
	i := slices.IndexFunc(h.imports, func(t traffic) bool { return t.peer == peer })
	if i < 0 {
		i, h.imports = len(h.imports), append(h.imports, traffic{peer: peer, open: map[int]*berth{}})
	}
	return &h.imports[i]
}

// fetch plans a move whose source lies on a peer.
func (b *planner) fetch(h *halo, peer, to, from, count int, p pattern) {
	var wanted uint
	for _, lane := range p.from {
		wanted |= 1 << lane >> 1
	}
	t, halves, lanes := h.importFrom(peer), h.format.halves(), bits.OnesCount(wanted)
	width := len(b.lanes) / halves
	for at := 0; at < count; at += longestBerth {
		length := min(longestBerth, count-at)
		site, first := t.reserve(length, lanes, width, len(b.lanes))
		place, packed := uint32(site*halves+first/width), p
		for i, lane := range p.from {
			if lane != 0 {
				packed.from[i] = int8(first%width + bits.OnesCount(wanted&(1<<lane-1)))
			}
		}
		t.orders = append(t.orders, place, uint32(from+at*halves), uint32(length), uint32(wanted)|uint32(first%width)<<orderLaneBits)
		t.moves = append(t.moves, uint32(to+at*halves), place, uint32(length), h.store(b.target, packed))
	}
}

// reserve returns the first site and lane of room in the message, within one vector
// of the given width. A site has all lanes.
func (t *traffic) reserve(length, lanes, width, all int) (site, first int) {
	b := t.open[length]
	if b != nil && b.lanes%width+lanes > width {
		b.lanes += width - b.lanes%width
	}
	if b == nil || b.lanes == all {
		b = &berth{first: t.sites}
		t.open[length], t.sites = b, t.sites+length
	}
	b.lanes += lanes
	return b.first, b.lanes - lanes
}

// export plans the message that a peer has ordered.
func (m *Mesh) export(h *halo, peer int, orders []uint32) {
	t := traffic{peer: peer}
	for order := range slices.Chunk(orders, moveWords) {
		p, next := pattern{factor: 1}, order[3]>>orderLaneBits
		for lane := range orderLaneBits {
			if order[3]>>lane&1 != 0 {
				p.from[next], next = int8(lane+1), next+1
			}
		}
		t.moves = append(t.moves, order[0], order[1], order[2], h.store(m.target, p))
		t.sites = max(t.sites, int(order[0])/h.format.halves()+int(order[2]))
	}
	h.exports = append(h.exports, t)
}

// announce tells each rank which sites the others need of it.
func (m *Mesh) announce(p *plan) {
	m.run(m.newJob(func(w worker) {
		for i := 0; w.member == 0 && i < len(p.parts[w.rank].halos); i++ {
			h := &p.parts[w.rank].halos[i]
			wanted := make([][]uint32, len(m.parts))
			for j := range h.imports {
				t := &h.imports[j]
				wanted[t.peer], t.orders, t.open = t.orders, nil, nil
			}
			for peer, orders := range wanted {
				comms.Send(w.comm, peer*m.team, planTag, orders)
			}
			for peer := range m.parts {
				if orders := comms.Receive[uint32](w.comm, peer*m.team, planTag); len(orders) > 0 {
					m.export(h, peer, orders)
				}
			}
		}
	}), false)
}
