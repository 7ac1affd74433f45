package bench

import (
	"cmp"
	"slices"
)

// Summary is what one instruction set delivers in one precision, in the cases of the
// whole suite that run on every set. For molecular dynamics, Single means mixed.
type Summary struct {
	SIMD      string
	Precision Precision
	// Peak is the rate of fma, Wilson the best of wilson, and LJ that of lj.
	Peak, Wilson, LJ float64
	// Cache and Memory are the rates of bandwidth at its least and its greatest size.
	Cache, Memory float64
	// Share is the median share of the ceiling among the cases on fields, and Worst has the least.
	Share float64
	Worst *Result
}

// Summarize returns a summary for each instruction set and precision that the results
// of a [Scope.Survey] have.
func Summarize(results []Result) (summaries []Summary) {
	for _, fma := range results {
		if fma.Group != Limits || fma.Case != FMA {
			continue
		}
		s := Summary{SIMD: fma.SIMD, Precision: fma.Precision, Peak: fma.Rate}
		var shares samples
		for i, r := range results {
			switch {
			case r.SIMD != s.SIMD || r.Group > Dynamics:
			case r.Case == Bandwidth: // whose sizes rise
				s.Cache, s.Memory = cmp.Or(s.Cache, r.Rate), r.Rate
			case r.Precision != s.Precision:
			case r.Case == LJ:
				s.LJ = r.Rate
			case r.Roofline != nil:
				if shares = append(shares, r.Share()); s.Worst == nil || r.Share() < s.Worst.Share() {
					s.Worst = &results[i]
				}
				if r.Case == Wilson {
					s.Wilson = max(s.Wilson, r.Rate)
				}
			}
		}
		if shares != nil {
			s.Share = shares.median()
		}
		summaries = append(summaries, s)
	}
	return summaries
}

// Gain is how much faster a case runs on the most threads than on the fewest.
type Gain struct {
	Case     Case
	From, To int
	Factor   float64
}

// Gains returns one for each case that the results of a [Scope.Survey] have on more threads.
func Gains(results []Result) (gains []Gain) {
	for _, more := range results {
		i := slices.IndexFunc(results, func(r Result) bool {
			return r.Group < Scaling && r.Case == more.Case && r.SIMD == more.SIMD && r.Precision == more.Precision && slices.Equal(r.Grid, more.Grid)
		})
		if more.Group == Scaling && i >= 0 {
			gains = slices.DeleteFunc(gains, func(g Gain) bool { return g.Case == more.Case })
			gains = append(gains, Gain{more.Case, results[i].Threads, more.Threads, more.Rate / results[i].Rate})
		}
	}
	return gains
}
