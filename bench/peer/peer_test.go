package peer

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weft-hpc/weft/md/snapshot"
)

type runner func(context.Context, Job) (Result, error)

func lammpsIn(mode Mode) runner {
	return func(ctx context.Context, job Job) (Result, error) { return LAMMPS(ctx, job, mode) }
}

var runners = map[string]runner{"exact": lammpsIn(Exact), "fastest": lammpsIn(Fastest), "gromacs": GROMACS}

// melt returns the standard melt on cells³ fcc cells, at exactly T = 1.44.
func melt(cells, steps int) Job {
	a := math.Cbrt(4 / 0.8442)
	edge := a * float64(cells)
	s := &snapshot.Snapshot{Types: 1, Lo: [3]float64{-1, -1, -1}, Hi: [3]float64{edge - 1, edge - 1, edge - 1}}
	rng := rand.New(rand.NewPCG(1, 2))
	squares := 0.0
	for cell := range cells * cells * cells {
		x, y, z := float64(cell%cells), float64(cell/cells%cells), float64(cell/cells/cells)
		for _, b := range [][3]float64{{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}} {
			v := [3]float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
			squares += v[0]*v[0] + v[1]*v[1] + v[2]*v[2]
			s.ID = append(s.ID, int64(len(s.ID)+1))
			s.Type = append(s.Type, 1)
			s.Position = append(s.Position, [3]float64{a * (x + b[0]), a * (y + b[1]), a * (z + b[2])})
			s.Velocity = append(s.Velocity, v)
		}
	}
	scale := math.Sqrt(1.44 * float64(3*len(s.ID)-3) / squares)
	for i, v := range s.Velocity {
		s.Velocity[i] = [3]float64{scale * v[0], scale * v[1], scale * v[2]}
	}
	return Job{System: s, Cutoff: 2.5, TimeStep: 0.005, Steps: steps}
}

func runOrSkip(t testing.TB, run runner, job Job) Result {
	t.Helper()
	r, err := run(t.Context(), job)
	if errors.Is(err, ErrNotInstalled) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func compare(t *testing.T, got, want Result, tolerance float64) {
	t.Helper()
	worst := max(math.Abs(got.Temperature-want.Temperature), math.Abs(got.Potential-want.Potential),
		math.Abs(got.Kinetic-want.Kinetic), math.Abs(got.Pressure-want.Pressure))
	if !(worst <= tolerance) {
		t.Errorf("got %+v\nwant %+v within %g", got, want, tolerance)
	}
}

func TestStartOfTheStandardMelt(t *testing.T) {
	// Published for 32,000 atoms. Only the kinetic terms depend on the number.
	const n, kinetic32000 = 500, 1.5 * 1.44 * (1 - 1.0/32000)
	want := Result{Temperature: 1.44, Potential: -6.7733681, Kinetic: 1.5 * 1.44 * (1 - 1.0/n)}
	want.Pressure = -5.0197073 + 2.0/3*0.8442*(want.Kinetic-kinetic32000)
	for name, tolerance := range map[string]float64{"exact": 1e-7, "fastest": 1e-7, "gromacs": 2e-4} {
		t.Run(name, func(t *testing.T) {
			compare(t, runOrSkip(t, runners[name], melt(5, 0)), want, tolerance)
		})
	}
}

// The forces on a perfect lattice vanish, so leap-frog starts from the same
// state as velocity Verlet and only its kinetic energy is defined differently.
func TestPeersAgreeAfterSteps(t *testing.T) {
	job := melt(5, 50)
	job.System.Tilt = [3]float64{2 * math.Cbrt(4/0.8442), -math.Cbrt(4 / 0.8442), math.Cbrt(4 / 0.8442)}
	want := runOrSkip(t, lammpsIn(Exact), job)
	if want.Temperature > 1 {
		t.Errorf("the lattice has not begun to melt: %+v", want)
	}
	for _, name := range []string{"fastest", "gromacs"} {
		t.Run(name, func(t *testing.T) {
			got := runOrSkip(t, runners[name], job)
			compare(t, got, want, 1e-2)
			if math.Abs(got.Potential-want.Potential) > 1e-3 || !positive(got.Seconds) || got.Version == "" || got.Settings == "" {
				t.Errorf("got %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestRunsEndWithTheContextAndCleanUp(t *testing.T) {
	for name, run := range runners {
		t.Run(name, func(t *testing.T) {
			temp := t.TempDir()
			t.Setenv("TMPDIR", temp)
			ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
			defer cancel()
			_, err := run(ctx, melt(5, 100_000_000))
			if errors.Is(err, ErrNotInstalled) {
				t.Skip(err)
			}
			if !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got error %v, want %v", err, context.DeadlineExceeded)
			}
			if left, _ := filepath.Glob(filepath.Join(temp, "weft-peer-*")); len(left) > 0 {
				t.Errorf("%v was left behind", left)
			}
		})
	}
}

func TestPeersErrorIsPassedOn(t *testing.T) {
	_, err := GROMACS(t.Context(), melt(2, 1))
	if errors.Is(err, ErrNotInstalled) {
		t.Skip(err)
	}
	if err == nil || !strings.Contains(err.Error(), "cut-off") {
		t.Errorf("got error %v, want one about a box too small for the cut-off", err)
	}
}

func TestMissingProgram(t *testing.T) {
	empty := t.TempDir()
	t.Setenv("PATH", empty)
	for value, want := range map[string]bool{"": true, filepath.Join(empty, "typo"): false} {
		t.Setenv("WEFT_LAMMPS", value)
		t.Setenv("WEFT_GROMACS", value)
		for name, run := range runners {
			if _, err := run(t.Context(), melt(1, 0)); err == nil || errors.Is(err, ErrNotInstalled) != want {
				t.Errorf("%s with the variable set to %q: got error %v", name, value, err)
			}
		}
	}
}

func TestJobsOutsideTheModelAreRefused(t *testing.T) {
	for _, c := range []struct {
		want   string
		change func(*Job)
	}{
		{"no system", func(j *Job) { j.System = nil }},
		{"2 atom types", func(j *Job) { j.System.Types = 2 }},
		{"lj units", func(j *Job) { j.System.Units = "metal" }},
		{"lj units", func(j *Job) { j.System.Mass = []float64{40} }},
		{"lj units", func(j *Job) { j.System.PairStyle = "morse" }},
		{"lj units", func(j *Job) { j.System.Pairs = []snapshot.Pair{{I: 1, J: 1, Epsilon: 1, Sigma: 3}} }},
		{"cutoff 0", func(j *Job) { j.Cutoff = 0 }},
		{"time step NaN", func(j *Job) { j.TimeStep = math.NaN() }},
		{"steps is -1", func(j *Job) { j.Steps = -1 }},
	} {
		job := melt(1, 0)
		c.change(&job)
		for name, run := range runners {
			if _, err := run(t.Context(), job); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: got error %v, want %q", name, err, c.want)
			}
		}
	}
}

func BenchmarkStandardMelt(b *testing.B) {
	job := melt(20, 200)
	for name, run := range runners {
		b.Run(name, func(b *testing.B) {
			best := math.Inf(1)
			for b.Loop() {
				best = min(best, runOrSkip(b, run, job).Seconds)
			}
			b.ReportMetric(float64(len(job.System.ID)*job.Steps)/best/1e6, "Matom-steps/s")
		})
	}
}
