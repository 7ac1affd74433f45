package comms

import (
	"fmt"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/weft-hpc/weft/simd"
)

// Combiner merges another rank's values into these. It must be associative up
// to rounding.
type Combiner func(into, from []float64)

// Sum adds element by element.
func Sum(into, from []float64) {
	for i, x := range from {
		into[i] += x
	}
}

// Max keeps the larger of each element, or NaN if either is.
func Max(into, from []float64) {
	for i, x := range from {
		into[i] = max(into[i], x)
	}
}

// Min keeps the smaller of each element, or NaN if either is.
func Min(into, from []float64) {
	for i, x := range from {
		into[i] = min(into[i], x)
	}
}

// elementwise reports whether f is known to allow cutting the array. A user's
// Combiner may relate its elements, as one that keeps the two largest does.
func (f Combiner) elementwise() bool {
	identity := func(f Combiner) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&f)) }
	return identity(f) == identity(Sum) || identity(f) == identity(Max) || identity(f) == identity(Min)
}

// AllReduce replaces values on every rank by their combination over all ranks.
// Every strategy merges in the order of one binomial tree, so all ranks, runs
// and transports get the same bits.
func (c *Comm) AllReduce(values []float64, combine Combiner) {
	size, strategy := c.Size(), c.forced.Reduce
	if strategy == ReduceAuto {
		// The butterfly's extra messages pay only if all ranks can work at once.
		switch w := c.world; {
		case 8*len(values) >= max(scatterBytes, segmentBytes*size) && combine.elementwise():
			strategy = ReduceScatter
		case len(w.comms) == 1 || w.job == nil && w.poll:
			strategy = ReduceButterfly
		}
	}
	switch {
	case size == 1:
	case strategy == ReduceScatter:
		c.reduceScatter(values, combine)
	case strategy == ReduceButterfly && size&(size-1) == 0:
		c.reduceButterfly(values, combine)
	default:
		c.reduceTree(values, combine)
	}
}

// Barrier returns once all ranks have called it.
func (c *Comm) Barrier() { c.AllReduce(nil, Sum) }

// expect receives a message whose length all ranks should agree on. Of an
// offer it returns nothing.
func expect[T simd.Element](c *Comm, from int, tag Tag, length int) []T {
	data, offered := c.receivePart(from, tag)
	if sent := max(len(data), offered) / int(unsafe.Sizeof(*new(T))); sent != length {
		panic(fmt.Sprintf("comms: in a collective, rank %d sent %d values where rank %d has %d", from, sent, c.rank, length))
	}
	return simd.View[T](data)
}

func (c *Comm) reduceTree(values []float64, combine Combiner) {
	span := 1
	for ; span < c.Size() && c.rank&span == 0; span *= 2 {
		if child := c.rank + span; child < c.Size() {
			combine(values, expect[float64](c, child, reduceTag, len(values)))
		}
	}
	if c.rank != 0 {
		Send(c, c.rank-span, reduceTag, values)
		copy(values, expect[float64](c, c.rank-span, broadcastTag, len(values)))
	}
	for span /= 2; span > 0; span /= 2 {
		if child := c.rank + span; child < c.Size() {
			Send(c, child, broadcastTag, values)
		}
	}
}

func (c *Comm) reduceButterfly(values []float64, combine Combiner) {
	for span := 1; span < c.Size(); span *= 2 {
		partner := c.rank ^ span
		Send(c, partner, reduceTag, values)
		if theirs := expect[float64](c, partner, reduceTag, len(values)); c.rank < partner {
			combine(values, theirs)
		} else {
			combine(theirs, values)
			copy(values, theirs)
		}
	}
}

func (c *Comm) reduceScatter(values []float64, combine Combiner) {
	size := c.Size()
	segment := func(rank int) []float64 { return values[len(values)*rank/size : len(values)*(rank+1)/size] }
	for step := 1; step < size; step++ {
		to := (c.rank + step) % size
		Send(c, to, reduceTag, segment(to))
	}

	// A stack holds the sums of unfinished subtrees. Each trailing one bit of a
	// rank's number closes one, and the last rank closes them all.
	mine := segment(c.rank)
	n, depth := len(mine), 0
	c.partials = slices.Grow(c.partials[:0], n*bits.Len(uint(size)))
	level := func(i int) []float64 { return c.partials[i*n : (i+1)*n] }
	for from := range size {
		top := mine
		if from != c.rank {
			top = expect[float64](c, from, reduceTag, n)
		}
		closes := bits.TrailingZeros(^uint(from))
		if from == size-1 {
			closes = depth
		}
		if closes == 0 {
			copy(level(depth), top)
		}
		for range closes {
			depth--
			combine(level(depth), top)
			top = level(depth)
		}
		depth++
	}
	copy(mine, level(0))

	for step := range size - 1 {
		Send(c, c.around(1), gatherTag, segment(c.around(-step)))
		next := segment(c.around(-step - 1))
		copy(next, expect[float64](c, c.around(-1), gatherTag, len(next)))
	}
}
