package hdf5

import (
	"errors"
	"io/fs"
	"os"
	"slices"
)

// File is an open HDF5 file. It owns its datasets, which close with it.
type File struct {
	id   hid
	sets []*Dataset
	info fs.FileInfo // set if the file is open for writing
}

// abandoned lists the files that the library still holds after Abandon. To open
// one again would share its cache, and to close that would flush it. mu guards
// the list.
var abandoned []fs.FileInfo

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
		f.id = c.keep(lib.fCreate(path, exclusive, defaults, c.writeAccess()))
		c.check(lib.fBounds(f.id, formatV110, formatV110))
	})
	if err != nil {
		return nil, err
	}
	f.info, _ = os.Stat(path)
	return f, nil
}

// Open opens a file for reading.
func Open(path string) (*File, error) { return open(path, readOnly, (*calls).unlockedAccess) }

// Reopen opens a file from Create for more writing, also after a kill or a
// failed write.
//
// Such a file's chunk index may point beyond the end that its superblock
// records, where the library would put new objects. So that end first moves to
// the file's true end and margin bytes further. The margin must cover what an
// index block may have reserved but not written. It must not be 0: it also keeps
// the file from shrinking when chunks are dropped, which the library would do
// before it tells the superblock.
func Reopen(path string, margin int64) (*File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	// If the library failed to lengthen the file, it would still record the new end.
	if err := os.Truncate(path, info.Size()+margin); err != nil {
		return nil, err
	}
	f, err := open(path, readWrite, (*calls).writeAccess)
	if err != nil {
		return nil, err
	}
	if err := do(func(c *calls) { c.check(lib.fIncrement(f.id, 0)) }); err != nil {
		f.Abandon()
		return nil, err
	}
	// Only closing writes that end to the superblock.
	if err := f.Close(); err != nil {
		return nil, err
	}
	return open(path, readWrite, (*calls).writeAccess)
}

func open(path string, mode uint32, access func(*calls) hid) (*File, error) {
	f := new(File)
	info, _ := os.Stat(path)
	err := do(func(c *calls) {
		if slices.ContainsFunc(abandoned, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
			c.fail(errors.New("a write to it failed in this process, so only a new process can open it"))
			return
		}
		f.id = c.keep(lib.fOpen(path, mode, access(c)))
	})
	if err != nil {
		return nil, err
	}
	if mode == readWrite {
		f.info = info
	}
	return f, nil
}

func (c *calls) writeAccess() hid {
	access := c.unlockedAccess()
	c.check(lib.pBounds(access, formatV18, formatV110))
	// With no pools, objects lie in the order of their creation and the end of
	// the file never moves back.
	c.check(lib.pMetaBlock(access, 0))
	c.check(lib.pDataBlock(access, 0))
	return access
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
func (f *File) Align(size int) error { return f.Fit(size, size) }

// Fit is Align to a page, unless an object of size bytes fits in what is left of
// the last one.
func (f *File) Fit(size, page int) error {
	return do(func(c *calls) {
		var end hsize
		c.check(lib.fSize(f.id, &end))
		if over := int(end % hsize(page)); over != 0 && over+size > page {
			c.check(lib.fIncrement(f.id, hsize(page-over)))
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
	defer f.forget()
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
// descriptor and cache stay until the process ends, and this process cannot open
// the file again.
func (f *File) Abandon() {
	if f.id >= 0 && f.info != nil {
		mu.Lock()
		abandoned = append(abandoned, f.info)
		mu.Unlock()
	}
	f.forget()
}

func (f *File) forget() {
	for _, d := range f.sets {
		d.id = -1
	}
	f.id, f.sets = -1, nil
}
