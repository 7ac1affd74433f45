package h5md

import (
	"math"

	"github.com/weft-hpc/weft/internal/hdf5"
)

// column is a series of any element type.
type column interface {
	describe() *description
	// create makes the dataset, with no name. open finds it in an older file.
	create(*hdf5.File) error
	open(*hdf5.File) error
	// start allocates the first chunk, and with it the chunk index, so that
	// the dataset's header changes only in its extent from then on.
	start() error
	// take copies the current row into its chunk, if it shares one. If not, it
	// writes the n atoms from first on, as far as they complete chunks.
	take(row, first, n int) error
	// store writes the shared chunk that holds the row last taken.
	store(row int) error
	// cut drops all but the first rows, and makes ready to take the next.
	cut(rows int) error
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

func (t *table) setBlock() {
	t.block = maxChunkRows
	for _, c := range t.columns {
		t.block = min(t.block, c.describe().rows)
	}
}

func (t *table) open(f *hdf5.File) error {
	t.file = f
	for _, c := range t.columns {
		if err := c.open(f); err != nil {
			return err
		}
	}
	t.setBlock()
	return nil
}

// lengths returns the rows in the shortest and the longest dataset.
func (t *table) lengths() (least, most int) {
	least = math.MaxInt
	for _, c := range t.columns {
		n := c.describe().length()
		least, most = min(least, n), max(most, n)
	}
	return least, most
}

// mostChunks bounds the chunks of any dataset, with those beyond its extent.
func (t *table) mostChunks() (most int) {
	for _, c := range t.columns {
		d := c.describe()
		most = max(most, (d.length()/d.rows+2)*d.pieces())
	}
	return most
}

// maxDropped is about how many index entries one flush drops from a dataset. If
// their blocks overflowed libhdf5's cache, they would be written before the extents.
const maxDropped = 1024

// cut drops all but the first rows of a table that has just been opened. Here
// the order of a flush is the safe one: rows leave the extents, and then their
// chunks leave the index. A chunk that a kill leaves there is later overwritten.
func (t *table) cut(rows int) error {
	_, length := t.lengths()
	stride := max(1, length*maxDropped/t.mostChunks())
	for done := false; !done; done = length == rows {
		length = max(rows, length-stride)
		for _, c := range t.columns {
			if err := c.cut(min(length, c.describe().length())); err != nil {
				return err
			}
		}
		if err := t.file.Flush(); err != nil {
			return err
		}
	}
	t.taken, t.stored, t.published = rows, rows, rows
	return nil
}

// take accepts the n atoms from first on that the columns' sources now hold,
// and is done with those sources when it returns. They lie beyond the extents,
// so a row that is never appended is never seen, and the next overwrites it.
func (t *table) take(first, n int) error {
	if t.block == 1 {
		// A chunk can be written no further out than just past the last row.
		if err := t.publish(); err != nil {
			return err
		}
	}
	for _, c := range t.columns {
		if err := c.take(t.taken, first, n); err != nil {
			return err
		}
	}
	return nil
}

// append adds the row whose last n atoms, from first on, the sources now hold.
func (t *table) append(first, n int) error {
	if err := t.take(first, n); err != nil {
		return err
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
		if err := c.describe().set.SetRows(t.stored); err != nil {
			return err
		}
	}
	if err := t.file.Flush(); err != nil {
		return err
	}
	t.published = t.stored
	return nil
}
