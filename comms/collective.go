package comms

const (
	reduceTag Tag = -1 - iota
	broadcastTag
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

// AllReduce replaces values on every rank by their combination over all ranks.
// It merges along a fixed binomial tree, so all ranks and all runs get the same
// bits.
func (c *Comm) AllReduce(values []float64, combine Combiner) {
	span := 1
	for ; span < c.Size() && c.rank&span == 0; span *= 2 {
		if child := c.rank + span; child < c.Size() {
			combine(values, Receive[float64](c, child, reduceTag))
		}
	}
	if c.rank != 0 {
		Send(c, c.rank-span, reduceTag, values)
		copy(values, Receive[float64](c, c.rank-span, broadcastTag))
	}
	for span /= 2; span > 0; span /= 2 {
		if child := c.rank + span; child < c.Size() {
			Send(c, child, broadcastTag, values)
		}
	}
}
