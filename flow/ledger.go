package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft-hpc/weft/flow/internal/database"
)

// ledger compares result files with the catalogue. Only process 0 has one.
type ledger struct {
	job       *Job
	catalogue *database.Catalogue
	// prints are the modules' fingerprints in one trajectory.
	prints     []string
	trajectory int
}

// catalogue returns the catalogue's path, or nothing if the job has no results.
func (j *Job) catalogue() string {
	if !slices.ContainsFunc(j.nodes, func(n *node) bool { return len(n.writes) > 0 }) {
		return ""
	}
	return cmp.Or(j.workflow.Databases.Result, DefaultCatalogue)
}

// openLedger returns nil if the job has no results.
func (j *Job) openLedger() (*ledger, error) {
	if j.catalogue() == "" {
		return nil, nil
	}
	c, err := database.OpenCatalogue(j.catalogue())
	if err != nil {
		return nil, err
	}
	return &ledger{job: j, catalogue: c}, nil
}

// turnTo finds a trajectory's fingerprints, which takes reading its input files.
func (l *ledger) turnTo(ctx context.Context, trajectory int) (err error) {
	if l.prints == nil || l.trajectory != trajectory {
		l.trajectory = trajectory
		l.prints, err = l.job.fingerprints(ctx, trajectory)
	}
	return err
}

// entry returns the catalogue's entry for a file with those contents.
func (l *ledger) entry(n *node, f *File, d digest) database.Result {
	return database.Result{
		Trajectory: l.trajectory, Filename: filepath.Clean(f.path(l.trajectory)), RunID: l.job.workflow.RunID,
		Module: n.record(), Table: f.table, Metadata: f.metadata, Bytes: d.info.Size(),
		Version: database.Version{Checksum: d.sum, Fingerprint: l.prints[n.id]},
	}
}

// standing is how a result file relates to this job.
type standing int

const (
	toWrite    standing = iota
	unrecorded          // complete, but its run was killed before it could say so
	recorded
)

// inspect fails if the file's name is taken by something that must not be replaced.
func (l *ledger) inspect(ctx context.Context, trajectory int, n *node, f *File) (standing, error) {
	path := f.path(trajectory)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return toWrite, nil
	}
	d, err := l.job.digests.of(ctx, path)
	if err != nil {
		return toWrite, err
	}
	if err := l.turnTo(ctx, trajectory); err != nil {
		return toWrite, err
	}
	want := l.entry(n, f, d)
	known, err := l.catalogue.Versions(want.Filename)
	why := "is not in the catalogue " + l.job.catalogue()
	switch {
	case err != nil:
		return toWrite, err
	case slices.Contains(known, database.Known{Version: want.Version, Pending: true}):
		return unrecorded, nil
	case slices.Contains(known, database.Known{Version: want.Version}):
		return recorded, nil
	case l.job.options.Force:
		return toWrite, nil
	case slices.ContainsFunc(known, func(k database.Known) bool { return k.Checksum == d.sum }):
		why = "was made with other parameters or inputs"
	case len(known) > 0:
		why = "has changed since it was written"
	}
	return toWrite, fmt.Errorf("%s exists and %s: move it away, or replace it with --force", path, why)
}

// complete reports whether a module has results and all of them are there.
func (l *ledger) complete(ctx context.Context, trajectory int, n *node) (bool, error) {
	complete := len(n.writes) > 0
	for _, f := range n.writes {
		s, err := l.inspect(ctx, trajectory, n, f)
		if err != nil {
			return false, err
		}
		complete = complete && s != toWrite
	}
	return complete, nil
}

// survey returns, by id, which modules are complete in a trajectory.
func (l *ledger) survey(ctx context.Context, trajectory int, p *problems) []bool {
	complete := make([]bool, len(l.job.nodes))
	for _, n := range l.job.nodes {
		if ctx.Err() == nil {
			var err error
			complete[n.id], err = l.complete(ctx, trajectory, n)
			p.of(n, err)
		}
	}
	return complete
}
