package flow_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/lattice"
)

// randomWorkflow draws a graph, in which some modules write to dir unless it is empty.
func randomWorkflow(t *rapid.T, dir string) (*flow.Workflow, map[string]*Mix) {
	mixes := map[string]*Mix{}
	var names, objects []string
	for i := range rapid.IntRange(1, 9).Draw(t, "modules") {
		name := fmt.Sprint("m_", i)
		m := &Mix{Bytes: rapid.IntRange(0, 99).Draw(t, "bytes"), Hold: rapid.Bool().Draw(t, "hold")}
		if i > 0 {
			m.Inputs = rapid.SliceOfN(rapid.SampledFrom(objects), 0, 3).Draw(t, "inputs")
		}
		if dir != "" && (i == 0 || rapid.IntRange(0, 2).Draw(t, "writes") == 0) {
			m.Output = filepath.Join(dir, "out", name)
		}
		mixes[name], names, objects = m, append(names, name), append(objects, name, name+"_extra")
	}
	w := once()
	w.Scheduler = rapid.SampledFrom([]flow.Scheduler{flow.LeastMemory, flow.AsListed}).Draw(t, "scheduler")
	w.Databases.Result = filepath.Join(dir, "results.db")
	for _, name := range rapid.Permutation(names).Draw(t, "order") {
		w.Add(name, mixes[name])
	}
	return w, mixes
}

// After each step the store holds just what a later step can reach.
func TestObjectsLiveUntilTheirLastUse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, mixes := randomWorkflow(t, "")
		w.Trajectories.End = 2
		var left []int
		filled, most = 0, 0
		job, err := w.Plan(context.Background(), flow.Options{Progress: func(flow.Report) error { left = append(left, filled); return nil }})
		must(t, err)
		_, err = job.Run(context.Background())
		must(t, err)
		if int64(most) != job.Peak() {
			t.Fatalf("the peak is %d, not the predicted %d", most, job.Peak())
		}
		steps := job.Schedule()
		for i, got := range left {
			done, needed := i%len(steps)+1, map[string]bool{}
			var reach func(names []string)
			reach = func(names []string) {
				for _, name := range names {
					if needed[name] = true; mixes[name] != nil && mixes[name].Hold {
						reach(mixes[name].Inputs)
					}
				}
			}
			for _, s := range steps[done:] {
				reach(mixes[s.Module].Inputs)
			}
			want := 0
			for _, s := range steps[:done] {
				for suffix, factor := range map[string]int{"": 1, "_extra": 3} {
					if needed[s.Module+suffix] {
						want += factor * mixes[s.Module].Bytes
					}
				}
			}
			if got != want {
				t.Fatalf("%d bytes after step %d, want %d", got, i, want)
			}
		}
	})
}

func TestAnyLostResultsComeBackTheSame(t *testing.T) {
	root := t.TempDir()
	graphs := rapid.Custom(func(t *rapid.T) *flow.Workflow { w, _ := randomWorkflow(t, root); return w })
	for seed := range 15 {
		must(t, os.RemoveAll(root))
		w, out := graphs.Example(seed), filepath.Join(root, "out")
		must(t, w.Run(t.Context(), flow.Options{}))
		want := contents(t, out)
		files, _ := filepath.Glob(filepath.Join(out, "*"))
		for i, path := range files {
			if (seed+1)>>(i%4)&1 == 1 {
				must(t, os.Remove(path))
			}
		}
		filled = 0
		must(t, w.Run(t.Context(), flow.Options{}))
		if got := contents(t, out); !maps.Equal(got, want) || filled != 0 {
			t.Fatalf("seed %d leaves %d bytes and\n%v\nwant %v", seed, filled, got, want)
		}
	}
}

func TestAFailureLeavesNothingBehind(t *testing.T) {
	for want, fail := range map[string]func(path string) error{
		"no convergence": func(path string) error { write(t, path, "half"); return errors.New("no convergence") },
		"did not write":  func(string) error { return nil },
		"no room":        func(string) error { panic(lattice.MemoryError{Err: errors.New("no room")}) },
	} {
		t.Chdir(t.TempDir())
		w := once()
		w.Scheduler, filled = flow.AsListed, 0
		w.Add("early", &Mix{Bytes: 5})
		w.Add("bad", writer("out/bad", fail))
		w.Add("late", &Mix{Inputs: []string{"early"}})
		wantError(t, w.Run(t.Context(), flow.Options{}), `module "bad": trajectory 0: `, want)
		if left := contents(t, "out"); filled != 0 || len(left) != 1 {
			t.Errorf("%s: %d bytes and %v are left", want, filled, left)
		}
	}
}
