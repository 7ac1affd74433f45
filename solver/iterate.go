package solver

import (
	"context"
	"math"
)

// method is a Krylov recurrence. It runs in legs, between which the system
// recomputes the residual.
type method interface {
	// begin starts a leg from unit times the system's r, which has a norm of 1.
	begin(unit float64, first bool)
	// step iterates once, and returns the norm of the recurrence's residual. With a
	// cause, it has left x as it was.
	step() (float64, Cause)
	// end brings x up to date.
	end()
}

// patience is how many checks in a row may find no progress.
const patience = 4

// solve runs a method until the true residual meets the goal, of whose iterations
// some may be spent. A leg ends when the recurrence claims to be there, or has
// fallen to drop times its greatest in the leg.
func (s *system) solve(ctx context.Context, goal Goal, spent int, m method, drop float64) (Result, error) {
	goal, err := goal.withDefaults(s.arithmetic)
	if err != nil {
		return Result{}, err
	}
	residual, cause := s.open()
	result := Result{spent, residual}
	aim, best, idle := goal.Tolerance, result.Residual, 0
	for first := true; !(result.Residual <= goal.Tolerance); first = false {
		switch {
		case err != nil:
			return result, err
		case cause != none:
		case !finite(result.Residual):
			cause = NotFinite
		case idle == patience:
			cause = Stagnated
		}
		if cause != none {
			return result, &NotConverged{result, goal.Tolerance, cause}
		}

		m.begin(s.unit(result.Residual), first)
		claim, greatest := result.Residual, result.Residual
		for cause == none && claim > max(aim, drop*greatest) {
			if err = interrupted(ctx); err != nil {
				break
			}
			if result.Iterations == goal.Iterations {
				cause = OutOfIterations
				break
			}
			var norm float64
			if norm, cause = m.step(); cause == none {
				result.Iterations++
				claim = norm * result.Residual
				greatest = max(greatest, claim)
			}
		}
		m.end()

		result.Residual = s.residual()
		if claim <= aim { // if the claim is false, leave room for the rounding that made it so
			aim = goal.Tolerance / 2
		}
		if result.Residual < 0.9*best {
			best, idle = result.Residual, 0
		} else if result.Residual > 2*claim {
			idle++
		}
	}
	return result, nil
}

// normOf returns the result of a step whose residual has the given square.
func normOf(norm2 float64) (float64, Cause) {
	if !finite(norm2) {
		return 0, NotFinite
	}
	return math.Sqrt(norm2), none
}
