package flow

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/flow/internal/database"
	"github.com/weft-hpc/weft/simd"
)

// maxFiles bounds the inputs and results of all trajectories together.
const maxFiles = 10_000_000

// Check finds what would stop the job on this machine: a peak above its memory,
// input files that are missing or unfit in any trajectory, outputs that cannot be
// written or that collide, and files in the way of results. It writes the GraphFile,
// and nothing else. It returns how many result files there are in all trajectories,
// and how many of them a run would keep.
func (j *Job) Check(ctx context.Context) (Tally, error) {
	p := &problems{source: j.workflow.source}
	j.checkMemory(p)
	return share(func() (tally Tally, err error) {
		if j.checkPaths(ctx, p) {
			tally = j.checkResults(ctx, p)
		}
		return tally, cmp.Or(ctx.Err(), p.err())
	})
}

// Tally counts result files.
type Tally struct {
	Results  int `json:"results"`
	Complete int `json:"complete"`
}

func (j *Job) checkMemory(p *problems) {
	host, _ := os.Hostname()
	sharing := 0
	for _, other := range process.Gather([]byte(host)) {
		if string(other) == host {
			sharing++
		}
	}
	if err := process.Agree(simd.CheckMemory(float64(j.Peak()) * float64(sharing))); err != nil {
		p.of(j.order[slices.Index(j.usage, j.Peak())], fmt.Errorf("at this step, %w", err))
	}
}

// checkPaths reports whether all files are usable.
func (j *Job) checkPaths(ctx context.Context, p *problems) bool {
	w, before := &j.workflow, len(p.list)
	files := 0
	for _, n := range j.nodes {
		files += len(n.reads) + len(n.writes)
	}
	if files > maxFiles/w.Trajectories.count() {
		p.of(nil, fmt.Errorf("the run has more than %d files: split it", maxFiles))
		return false
	}
	c := paths{users: map[string]user{}, folders: map[string]string{}, probes: map[string]error{}}
	for _, path := range w.inputs {
		c.users[c.resolve(path)] = user{role: "an input of the run"}
	}
	// Inputs come first, so that a collision is always a writer's fault. A module's
	// file gets one problem, however many trajectories share it.
	each := func(files func(*node) []*File, check func(f *File, u user) error) {
		for _, n := range j.nodes {
			for _, f := range files(n) {
				var first error
				failed := 0
				for t := range w.Trajectories.all {
					if ctx.Err() != nil {
						return
					}
					if err := check(f, user{node: n, trajectory: t}); err != nil {
						first, failed = cmp.Or(first, err), failed+1
					}
				}
				if failed > 1 {
					first = fmt.Errorf("%w (and likewise in %d more of the trajectories)", first, failed-1)
				}
				p.of(n, first)
			}
		}
	}
	each(func(n *node) []*File { return n.reads }, c.read)
	usable := func(path, role string) bool {
		if path == "" {
			return false
		}
		err := c.write(path, user{role: role})
		p.of(nil, err)
		return err == nil
	}
	usable(w.Databases.Application, "the application database")
	usable(j.catalogue(), "the result catalogue")
	if usable(w.GraphFile, "the graph") {
		p.of(nil, j.saveGraph())
	}
	if usable(w.ScheduleFile, "the schedule") {
		p.of(nil, j.checkScheduleFile())
	}
	if base := w.Databases.StatBase; base != "" {
		usable(base+"-stat-YYYYMMDD-HHMMSS.db", "the statistics database")
	}
	each(func(n *node) []*File { return n.writes }, func(f *File, u user) error { return c.write(f.path(u.trajectory), u) })
	return len(p.list) == before
}

// mayReplace refuses to lose a file, unless it is an earlier one of the same kind.
func (j *Job) mayReplace(path, kind string, recognise func(old []byte) bool) error {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 || j.options.Force {
		return nil
	}
	if old, err := readBounded(path); err != nil || !recognise(old) {
		return fmt.Errorf("%s exists and is not a %s: name another file, or replace it with --force", path, kind)
	}
	return nil
}

func (j *Job) saveGraph() error {
	path := j.workflow.GraphFile
	if err := j.mayReplace(path, "graph", func(old []byte) bool { return bytes.HasPrefix(old, []byte("digraph")) }); err != nil {
		return err
	}
	return replace(path, j.WriteGraph)
}

func (j *Job) checkResults(ctx context.Context, p *problems) (tally Tally) {
	if path := j.workflow.Databases.Application; path != "" {
		if _, err := database.ReadApplication(path); !errors.Is(err, fs.ErrNotExist) {
			p.of(nil, err)
		}
	}
	l, err := j.openLedger()
	if l == nil {
		p.of(nil, err)
		return tally
	}
	for t := range j.workflow.Trajectories.all {
		complete := l.survey(ctx, t, p)
		for _, n := range j.nodes {
			if tally.Results += len(n.writes); complete[n.id] {
				tally.Complete += len(n.writes)
			}
		}
	}
	p.of(nil, l.catalogue.Close())
	return tally
}
