package flow

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/minio/highwayhash"
)

// Run is what a task knows about the present trajectory.
type Run struct {
	Trajectory int

	runID  string
	node   *node
	wanted []bool   // by object
	drafts []string // by result
	notes  []string
}

// Seed returns the module's random seed, a hash of "runId-name-trajectory".
func (r *Run) Seed() uint64 {
	sum := highwayhash.Sum(fmt.Appendf(nil, "%s-%s-%d", r.runID, r.node.name, r.Trajectory), make([]byte, highwayhash.Size))
	return binary.LittleEndian.Uint64(sum[:])
}

// Path returns where to read an input file, or where to create a result. The
// latter has the result's base name, in an empty folder that is removed afterwards.
func (r *Run) Path(f *File) string {
	if i := slices.Index(r.node.writes, f); i >= 0 {
		return r.drafts[i]
	}
	return f.path(r.Trajectory)
}

// Wanted reports whether the task must fill the output with that suffix. One from
// [Offer] is wanted only if a module that runs in this trajectory needs it.
func (r *Run) Wanted(suffix string) bool {
	return slices.ContainsFunc(r.node.outputs, func(o *object) bool { return o.suffix == suffix && r.wanted[o.id] })
}

// Note adds a few words to the module's line of progress, such as a solver's
// iterations.
func (r *Run) Note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}
