package cell

import (
	"math"
	"slices"
	"sort"

	"github.com/weft-hpc/weft/comms"
)

const (
	// tolerated is how far the busiest rank may lie above the mean.
	tolerated = 0.03
	// longestPause bounds the sorts between two tries that gain nothing. Planes
	// across the whole box cannot even out every load.
	longestPause = 64
	// sampled is about how many of a rank's particles decide the cuts.
	sampled = 1 << 15
	// refinement is the bins into which a round of the search for a cut divides one.
	refinement = 32
)

// balancer moves the cuts between domains so that ranks have equal work. The work
// is counted, never timed, so a run repeats its own bits.
type balancer struct {
	// Imbalance is how far the busiest rank's work lay above the mean, as a
	// fraction, at the last sort.
	Imbalance float64
	// narrowest is the least width of a domain, on the axes that have room for it.
	narrowest float64
	words     int     // in the last list of forces
	tried     float64 // the imbalance at the last try
	pause     int
	waited    int
	load      [2]float64 // the sum and the largest of the ranks' work
	edges     []float64
	weights   []float64
}

// particleWords is about how many words of the list cost what moving a particle does.
const particleWords = 1

// balance is collective.
func (s *Store) balance() {
	if s.comm.Size() == 1 {
		return
	}
	work := float64(s.words + particleWords*s.count)
	s.load = [2]float64{work, work}
	s.comm.AllReduce(s.load[:], func(into, from []float64) { into[0], into[1] = into[0]+from[0], max(into[1], from[1]) })
	s.Imbalance = max(0, s.load[1]*float64(s.comm.Size())/max(1, s.load[0])-1)
	due := s.Imbalance > tolerated && s.waited >= s.pause
	if s.waited++; due {
		if s.pause = min(2*s.pause+1, longestPause); math.Abs(s.Imbalance-s.tried) > 0.2*s.Imbalance {
			s.pause = 0
		}
		s.tried, s.waited = s.Imbalance, 0
	}
	for axis, cuts := range s.layout.cuts {
		if due && len(cuts) > 2 {
			s.moveCuts(axis, work/float64(max(1, s.count)))
		}
		s.layout.spread(axis, s.narrowest)
	}
	s.Domain = s.layout.domainAt(s.coords)
}

// moveCuts puts an axis' cuts at the quantiles of the particles, each weighted by
// the mean work of one on its rank. It refines a histogram around them, so it
// finds a small drop in a large box.
func (s *Store) moveCuts(axis int, weight float64) {
	cuts := s.layout.cuts[axis]
	slabs := len(cuts) - 1
	s.edges = append(s.edges[:0], cuts[0], cuts[slabs])
	s.weights = append(s.weights[:0], 1)
	for round, coarse := 0, true; coarse && round < 8; round++ {
		coarse = false
		bins := len(s.weights)
		s.quantiles(slabs, func(_, bin int, _, share float64) {
			for i := 1; i < refinement && share*float64(slabs) > tolerated; i++ {
				s.edges, coarse = append(s.edges, s.edges[bin]+(s.edges[bin+1]-s.edges[bin])*float64(i)/refinement), true
			}
		})
		if slices.Sort(s.edges); len(s.edges) > bins+1 {
			s.edges = slices.Compact(s.edges)
			s.histogram(axis, weight)
		}
	}
	s.quantiles(slabs, func(k, bin int, within, _ float64) { cuts[k] = s.edges[bin] + within*(s.edges[bin+1]-s.edges[bin]) })
}

func (s *Store) histogram(axis int, weight float64) {
	s.weights = slices.Grow(s.weights[:0], len(s.edges))[:len(s.edges)-1]
	clear(s.weights)
	stride, inner, data := s.Slots/sampled|1, s.edges[1:len(s.edges)-1], s.Fields[Position].Data
	for slot := 0; slot < s.Slots; slot += stride {
		if at := offset(slot, 3); data[at] != far {
			s.weights[sort.SearchFloat64s(inner, data[at+axis*Block])] += weight * float64(stride)
		}
	}
	s.comm.AllReduce(s.weights, comms.Sum)
}

// quantiles calls found for each k from 1 to n-1, with the bin in which k/n of the
// weight is reached, how far into it, and the bin's share of all weight.
func (s *Store) quantiles(n int, found func(k, bin int, within, share float64)) {
	total, below, k := 0.0, 0.0, 1
	for _, w := range s.weights {
		total += w
	}
	for bin, w := range s.weights {
		for ; k < n && w > 0 && below+w >= total*float64(k)/float64(n); k++ {
			found(k, bin, (total*float64(k)/float64(n)-below)/w, w/total)
		}
		below += w
	}
}

// spread makes each domain on an axis as wide as least, or all equal if there is
// no room for that.
func (l *Layout) spread(axis int, least float64) {
	cuts := l.cuts[axis]
	n := len(cuts) - 1
	least = min(least, (cuts[n]-cuts[0])/float64(n))
	for k := 1; k < n; k++ {
		cuts[k] = max(cuts[k], cuts[k-1]+least)
	}
	for k := n - 1; k > 0; k-- {
		cuts[k] = min(cuts[k], cuts[k+1]-least)
	}
}
