// Package bench measures what a machine delivers, and races Weft against other
// programs.
//
//	suite, err := bench.NewSuite(lattice.Options{Threads: 1})
//	result, err := suite.Run(ctx, bench.LJ, bench.Single, []int{20, 20, 20})
//
// Each case checks its result before it is timed. [Scope.Survey] and [Sweep] plan
// many measurements, and package chart draws them. docs/bench.md has the method.
package bench
