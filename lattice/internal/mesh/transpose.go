package mesh

import "github.com/weft-hpc/weft/simd"

// How many bytes ahead a transposer prefetches. The processor does not follow so many
// short runs on its own.
const storedAhead, hostAhead = 8192, 1024

// transposer is the routine that copies between vectors of a field and runs of a
// host's values, one run for each lane of a vector of float64. To the host it is
//
//	host[places[lane]+i*hostStep+j] = stored[start+i*storedStep+offsets[j]+lane]
//
// for i < count and j < length. It works in square tiles, of which the last may
// overlap the one before, so length must be at least the number of lanes.
type transposer struct {
	stored, host simd.Type
	Direction
}

func (r transposer) program(target simd.Target) *simd.Program {
	b, lanes := simd.NewBuilder("transpose", target), target.Lanes(simd.F64)
	stored, host, places, offsets := b.Buffer(), b.Buffer(), b.Buffer(), b.Buffer()
	start, count, storedStep, hostStep, length := b.IntParam(), b.IntParam(), b.IntParam(), b.IntParam(), b.IntParam()
	from, to := r.stored, r.host
	if r.Direction == FromHost {
		from, to = to, from
	}
	odd, last := laneBits(b, from, 1, lanes), length.Plus(-lanes)
	b.For(b.Int(0), count, 1, func(i simd.Int) {
		site, run := start.Add(i.Mul(storedStep)), i.Mul(hostStep)
		b.For(b.Int(0), length, lanes, func(j simd.Int) {
			j = j.Min(last)
			source := func(k int) simd.Address {
				return stored.At(site.Add(offsets.At(j, 8).Plus(8*k).LoadInt64()), r.stored.Size())
			}
			sink := func(k int) simd.Address {
				return host.At(run.Add(j).Add(places.Start().Plus(8*k).LoadInt64()), r.host.Size())
			}
			for k := range lanes {
				if sink(k).Plus(hostAhead).Prefetch(); k*target.Bytes()%simd.MaxBytes == 0 {
					source(k).Plus(storedAhead).Prefetch()
				}
			}
			if r.Direction == FromHost {
				source, sink = sink, source
			}
			tile := make([]simd.Vec, lanes)
			for k := range tile {
				tile[k] = source(k).LoadRepeat(from, lanes)
			}
			// Each round exchanges one bit of the lane with that of the vector's number.
			for bit, mask := range odd {
				across := func(k int) int { return k ^ 1<<bit }
				for k, x := range tile {
					if y := tile[across(k)]; k < across(k) {
						tile[k], tile[across(k)] = mask.Select(y.Permute(across), x), mask.Select(y, x.Permute(across))
					}
				}
			}
			for k, x := range tile {
				sink(k).StoreFirst(x.Convert(to), lanes)
			}
		})
	})
	return b.Finish()
}
