package hdf5

// File is an open HDF5 file. It owns its datasets, which close with it.
type File struct {
	id   hid
	sets []*Dataset
}

// Create makes a file that must not exist yet. It takes no lock, so others can
// read the file while it grows.
//
// The superblock has the 1.8 format, which lacks the "open for writing" flag
// that makes readers refuse a live or killed file. Objects have the 1.10
// format, whose chunk index only ever grows; the older B-tree moves entries
// when a node splits, and a kill at that moment loses them.
func Create(path string) (*File, error) {
	f := new(File)
	err := do(func(c *calls) {
		access := c.unlockedAccess()
		c.check(lib.pBounds(access, formatV18, formatV110))
		// With no pools, objects lie in the order of their creation and the
		// end of the file never moves back.
		c.check(lib.pMetaBlock(access, 0))
		c.check(lib.pDataBlock(access, 0))
		f.id = c.keep(lib.fCreate(path, exclusive, defaults, access))
		c.check(lib.fBounds(f.id, formatV110, formatV110))
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Open opens a file for reading.
func Open(path string) (*File, error) {
	f := new(File)
	err := do(func(c *calls) { f.id = c.keep(lib.fOpen(path, readOnly, c.unlockedAccess())) })
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (c *calls) unlockedAccess() hid {
	access := c.borrow(lib.pCreate(lib.fileAccess), lib.pClose)
	if lib.pLocking != nil {
		c.check(lib.pLocking(access, false, true))
	}
	return access
}

// creation returns options that leave out time stamps, so that equal contents
// give equal files.
func (c *calls) creation(class hid) hid {
	options := c.borrow(lib.pCreate(class), lib.pClose)
	c.check(lib.pTrackTimes(options, false))
	return options
}

// NewGroup makes a group, whose parent must exist.
func (f *File) NewGroup(path string) error {
	return about(path, do(func(c *calls) {
		c.borrow(lib.gCreate(f.id, path, defaults, c.creation(lib.groupCreation), defaults), lib.oClose)
	}))
}

// Link gives d a name. A dataset may have several.
func (f *File) Link(d *Dataset, path string) error {
	return about(path, do(func(c *calls) { c.check(lib.oLink(d.id, f.id, path, defaults, defaults)) }))
}

// Align pads the file to a multiple of size bytes, where the next object goes.
func (f *File) Align(size int) error {
	return do(func(c *calls) {
		var end hsize
		c.check(lib.fSize(f.id, &end))
		if over := end % hsize(size); over != 0 {
			c.check(lib.fIncrement(f.id, hsize(size)-over))
		}
	})
}

// Flush hands all changes to the operating system. It does not sync them.
func (f *File) Flush() error {
	return do(func(c *calls) { c.check(lib.fFlush(f.id, scopeLocal)) })
}

// Close flushes and closes the file and its datasets. A second call does
// nothing.
func (f *File) Close() error {
	if f.id < 0 {
		return nil
	}
	defer f.Abandon()
	return do(func(c *calls) {
		for _, d := range f.sets {
			c.check(lib.dClose(d.id))
		}
		c.check(lib.fClose(f.id))
	})
}

// Abandon gives the file up as a kill would, with no further write. Use it
// after a failed write: Close would record space that the file never got, and
// nothing would open it again. libhdf5 cannot close without flushing, so its
// descriptor and cache stay until the process ends.
func (f *File) Abandon() {
	for _, d := range f.sets {
		d.id = -1
	}
	f.id, f.sets = -1, nil
}
