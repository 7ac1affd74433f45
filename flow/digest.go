package flow

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"

	"github.com/minio/highwayhash"

	"github.com/weft-hpc/weft/internal/claim"
)

const checksumKey = "Weft result file checksum key v1"

func newHash() hash.Hash {
	h, err := highwayhash.New128([]byte(checksumKey))
	if err != nil {
		panic(err) // the key's length is fixed
	}
	return h
}

// digest is the checksum of a file, and the state in which it had that.
type digest struct {
	sum  string
	info fs.FileInfo
}

func (d digest) current(path string) bool {
	info, err := os.Stat(path)
	return err == nil && d.info != nil && os.SameFile(info, d.info) && info.Size() == d.info.Size() && info.ModTime().Equal(d.info.ModTime())
}

func digestOf(ctx context.Context, path string) (digest, error) {
	f, info, err := openRegular(path)
	if err != nil {
		return digest{}, err
	}
	defer f.Close() //nolint:errcheck // it is only read
	h := newHash()
	for err == nil {
		if err = ctx.Err(); err == nil {
			_, err = io.CopyN(h, f, 16<<20)
		}
	}
	if !errors.Is(err, io.EOF) {
		return digest{}, fmt.Errorf("cannot read %s: %w", path, claim.WithoutPath(err))
	}
	return digest{hex.EncodeToString(h.Sum(nil)), info}, nil
}

// digests spares a job reading a file twice for its checksum.
type digests map[string]digest

func (known digests) of(ctx context.Context, path string) (d digest, err error) {
	if d = known[path]; !d.current(path) {
		d, err = digestOf(ctx, path)
		known[path] = d
	}
	return d, err
}

// fingerprints returns, by id, a hash of all that decides each module's results in
// a trajectory. It takes in the hashes of the module's inputs, and so all ancestors.
func (j *Job) fingerprints(ctx context.Context, trajectory int) ([]string, error) {
	prints, h := make([]string, len(j.nodes)), newHash()
	for _, n := range j.order {
		h.Reset()
		fmt.Fprintf(h, "%q %d %q %q %q", j.workflow.RunID, trajectory, n.kind, n.name, n.options)
		if n.onGrid {
			fmt.Fprint(h, j.workflow.Grid)
		}
		for _, o := range n.inputs {
			fmt.Fprintf(h, " %q %s", o.name, prints[o.maker.id])
		}
		for _, f := range n.reads {
			d, err := j.digests.of(ctx, f.path(trajectory))
			if err != nil {
				return nil, err
			}
			fmt.Fprint(h, " ", d.sum)
		}
		prints[n.id] = hex.EncodeToString(h.Sum(nil))
	}
	return prints, nil
}
