package h5md

import "github.com/weft-hpc/weft/internal/hdf5"

// column is a series of any element type.
type column interface {
	dataset() *hdf5.Dataset
	// start allocates the first chunk, and with it the chunk index, so that
	// the dataset's header changes only in its extent from then on.
	start() error
	// take copies the current row into its chunk, if it shares one.
	take(row int)
	// store writes the chunks that hold the row last taken.
	store(row int) error
}

// table is a set of series that grow together, in a way that survives a kill.
//
// Within a flush libhdf5 writes extents before the index and the superblock
// that they depend on. So rows pass through three stages, each ended by its
// own flush: taken, in memory; stored, in the file but beyond the extents;
// and published.
type table struct {
	file    *hdf5.File
	columns []column
	block   int // rows in the shortest chunk

	taken, stored, published int
}

// append adds the row that the columns' sources now hold, and is done with
// those sources when it returns.
func (t *table) append() error {
	for _, c := range t.columns {
		c.take(t.taken)
	}
	t.taken++
	switch {
	case t.taken == 1:
		// MDAnalysis cannot open a file that has no frame.
		return t.finish()
	case t.taken%t.block == 0:
		return t.advance()
	}
	return nil
}

// advance moves every row on by one stage. That leaves a pause between storing
// a row and publishing it, which live readers need: they learn the size of the
// file on opening it, read extents a little later, and refuse a chunk that
// lies beyond that size.
func (t *table) advance() error {
	if err := t.publish(); err != nil {
		return err
	}
	return t.store()
}

// finish publishes every row.
func (t *table) finish() error {
	if err := t.advance(); err != nil {
		return err
	}
	return t.publish()
}

func (t *table) settled() bool { return t.published == t.taken }

func (t *table) store() error {
	if t.stored == t.taken {
		return nil
	}
	for _, c := range t.columns {
		if err := c.store(t.taken - 1); err != nil {
			return err
		}
	}
	if err := t.file.Flush(); err != nil {
		return err
	}
	t.stored = t.taken
	return nil
}

func (t *table) publish() error {
	if t.published == t.stored {
		return nil
	}
	for _, c := range t.columns {
		if err := c.dataset().SetRows(t.stored); err != nil {
			return err
		}
	}
	if err := t.file.Flush(); err != nil {
		return err
	}
	t.published = t.stored
	return nil
}
