package flow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weft-hpc/weft/internal/claim"
)

const workSuffix = ".weft-work"

// draft is a result that is being written. It lies in a hidden folder beside its
// final place, which also catches whatever its writer leaves beside it. The
// folder's name is fixed, so the next run clears what a killed one has left.
type draft struct {
	claim        *claim.Claim
	folder, path string
}

func newDraft(path string) (*draft, error) {
	c, err := take(path)
	if err != nil {
		return nil, err
	}
	folder := filepath.Join(filepath.Dir(c.Path()), "."+filepath.Base(c.Path())+workSuffix)
	d := &draft{c, folder, filepath.Join(folder, filepath.Base(path))}
	if err = os.RemoveAll(folder); err == nil {
		err = os.Mkdir(folder, 0o777)
	}
	if err != nil {
		return nil, errors.Join(err, c.Release())
	}
	return d, nil
}

func (d *draft) release() error { return errors.Join(os.RemoveAll(d.folder), d.claim.Release()) }

// publish gives a draft its name. The catalogue learns of it before and after, so
// that at no moment is there a file that a rerun would not know.
func (l *ledger) publish(n *node, f *File, d *draft) error {
	// Finished work is worth keeping even if the run has been told to stop.
	contents, err := digestOf(context.Background(), d.path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("it did not write its result %s", f.path(l.trajectory))
	} else if err != nil {
		return err
	}
	entry := l.entry(n, f, contents)
	if err := l.catalogue.Announce(entry); err != nil {
		return err
	}
	if err := d.claim.Build(func(name string) error { return os.Rename(d.path, name) }); err != nil {
		return err
	}
	return l.catalogue.Record(entry)
}

// settle finishes what a run left undone if it was killed just after the module's
// results had taken their names.
func (l *ledger) settle(ctx context.Context, n *node) error {
	for _, f := range n.writes {
		path := f.path(l.trajectory)
		d, err := newDraft(path)
		if err != nil {
			continue // a running job has it, or the folder is read-only
		}
		s, err := l.inspect(ctx, l.trajectory, n, f)
		if s == unrecorded {
			err = l.catalogue.Record(l.entry(n, f, l.job.digests[path]))
		}
		if err := errors.Join(err, d.release()); err != nil {
			return err
		}
	}
	return nil
}

// delivery is the results of one run of a module.
type delivery struct {
	ledger *ledger
	node   *node
	drafts []*draft
}

// open claims the results, and returns where to write them.
func (d *delivery) open(ctx context.Context) (paths []string, err error) {
	for _, f := range d.node.writes {
		next, err := newDraft(f.path(d.ledger.trajectory))
		if err != nil {
			return nil, err
		}
		d.drafts, paths = append(d.drafts, next), append(paths, next.path)
	}
	// Another job may have written them since the trajectory began.
	_, err = d.ledger.complete(ctx, d.ledger.trajectory, d.node)
	return paths, err
}

// publish keeps results that are complete, as they are when a module runs only for
// the sake of its outputs.
func (d *delivery) publish() (written []string, err error) {
	l := d.ledger
	if complete, err := l.complete(context.Background(), l.trajectory, d.node); complete || err != nil {
		return nil, err
	}
	for i, f := range d.node.writes {
		if err := l.publish(d.node, f, d.drafts[i]); err != nil {
			return nil, err
		}
		written = append(written, f.path(l.trajectory))
	}
	return written, nil
}

func (d *delivery) close() (err error) {
	for _, each := range d.drafts {
		err = errors.Join(err, each.release())
	}
	return err
}
