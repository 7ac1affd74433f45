package hadrons

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/internal/hdf5"
)

// datasetThreshold is the most elements of an array that Grid stores as an attribute.
const datasetThreshold = 6

// recordFile is a list of records in the layout of Grid's HDF5 writer. The layout is
// not Weft's, so it gets no version of Weft's.
type recordFile struct {
	file *flow.File // nil if nothing is to be written
	list string
}

// planRecords declares the file STEM.TRAJECTORY.h5, unless the stem is empty.
func planRecords(p *flow.Plan, stem, list, table string, metadata ...flow.Column) (recordFile, error) {
	if stem == "" {
		return recordFile{}, nil
	}
	path := func(trajectory int) string { return fmt.Sprint(stem, ".", trajectory, ".h5") }
	return recordFile{p.Writes(path, table, metadata...), list}, hdf5.Load()
}

// write has process 0 write so many records.
func (rf recordFile) write(r *flow.Run, count int, fill func(record *group, i int)) error {
	if rf.file == nil || process.Index() != 0 {
		return nil
	}
	f, err := hdf5.CreatePlain(r.Path(rf.file))
	if err != nil {
		return err
	}
	root := &group{f, "", new(hdf5.SetArray(f, "/", "_Grid_dataset_threshold", uint32(datasetThreshold)))}
	list := root.child(rf.list)
	list.check(hdf5.SetArray(f, list.path, "_Grid_vector_size", uint64(count)))
	for i := range count {
		fill(list.child(fmt.Sprint(rf.list, "_", i)), i)
	}
	if err := cmp.Or(*root.err, f.Close()); err != nil {
		return fmt.Errorf("cannot write %s: %w", filepath.Base(r.Path(rf.file)), err)
	}
	return nil
}

// group is one of a file, whose groups share their first error.
type group struct {
	file *hdf5.File
	path string
	err  *error
}

func (g *group) check(err error) { *g.err = cmp.Or(*g.err, err) }

func (g *group) child(name string) *group {
	child := &group{g.file, g.path + "/" + name, g.err}
	g.check(g.file.NewGroup(child.path))
	return child
}

func (g *group) text(name, value string) { g.check(g.file.SetFixedString(g.path, name, value)) }

func (g *group) array(name string, values []complex128, shape ...int) {
	if len(values) <= datasetThreshold {
		g.check(hdf5.SetArray(g.file, g.path, name, values...))
	} else {
		g.check(hdf5.WriteArray(g.file, g.path+"/"+name, shape, values))
	}
}
