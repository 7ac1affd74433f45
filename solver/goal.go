package solver

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/weft-hpc/weft/comms/process"
)

// Solver solves A x = b for the fields that it was made with.
type Solver interface {
	// Solve improves x until the true residual meets the goal. Otherwise the error
	// is a *NotConverged or the context's, and x is the last iterate.
	Solve(ctx context.Context, goal Goal) (Result, error)
	// Free gives back the work fields. The solver may not be used again.
	Free()
}

// Goal says when to stop.
type Goal struct {
	// Tolerance bounds |b - Ax|/|b|. By default it is 1e-10, or 1e-5 if x is Single.
	Tolerance float64
	// Iterations bounds the work. By default it is 10,000.
	Iterations int
}

func (g Goal) withDefaults(a arithmetic) (Goal, error) {
	if g.Tolerance < 0 || !finite(g.Tolerance) || g.Iterations < 0 {
		return g, fmt.Errorf("solver: a tolerance of %g in %d iterations: both must be finite and not negative", g.Tolerance, g.Iterations)
	}
	return Goal{cmp.Or(g.Tolerance, a.tolerance), cmp.Or(g.Iterations, 10_000)}, nil
}

// Result says how far a solve came.
type Result struct {
	Iterations int
	// Residual is the true |b - Ax|/|b|, recomputed from x.
	Residual float64
}

// Cause is why a solve did not converge.
type Cause uint8

// The causes.
const (
	none Cause = iota
	// OutOfIterations: the goal's iterations are spent.
	OutOfIterations
	// Stagnated: rounding keeps the true residual above the tolerance.
	Stagnated
	// NotFinite: the input or the operator has given NaN or an infinity.
	NotFinite
	// NotPositive: CG has met a direction p in which <p, A p> is not positive.
	NotPositive
	// Breakdown: BiCGSTAB has met a zero divisor that a restart does not cure.
	Breakdown
	// NotLinear: b is zero and A times zero is not, as with a boundary of Fixed(1).
	NotLinear
)

func (c Cause) String() string {
	switch c {
	case OutOfIterations:
		return "the iterations ran out"
	case Stagnated:
		return "the residual stagnated"
	case NotFinite:
		return "a value is not finite"
	case NotPositive:
		return "the operator is not positive"
	case Breakdown:
		return "the recurrence broke down"
	case NotLinear:
		return "the operator or the boundary is not linear"
	}
	return fmt.Sprintf("Cause(%d)", uint8(c))
}

// NotConverged is the error of a solve that misses its goal. Solvers return a
// pointer to it.
type NotConverged struct {
	Result
	Tolerance float64
	Cause     Cause
}

func (e NotConverged) Error() string {
	return fmt.Sprintf("solver: %v: the residual is %.3g after %d iterations, and the tolerance %.3g", e.Cause, e.Residual, e.Iterations, e.Tolerance)
}

// interrupted returns the same error in all processes if the context of any has ended.
func interrupted(ctx context.Context) error {
	err := ctx.Err()
	switch {
	case !process.Any(err != nil):
		return nil
	case process.Any(errors.Is(err, context.DeadlineExceeded)):
		return context.DeadlineExceeded
	}
	return context.Canceled
}
