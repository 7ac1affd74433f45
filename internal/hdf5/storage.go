package hdf5

import (
	"errors"
	"fmt"
)

// ErrElsewhere means that a dataset's values would come from another file.
var ErrElsewhere = errors.New("other files are not followed")

// linkRefused records a call of refuseLink.
var linkRefused bool

// refuseLink is an H5L_elink_traverse_t, which the library calls before it
// opens the target of an external link.
func refuseLink() uintptr {
	linkRefused = true
	return ^uintptr(0)
}

// local makes a call that follows a path, and fails if an external link lies
// anywhere on the way, even behind a soft link.
func local[T hid | int32](c *calls, call func(file hid, path string, access hid) T, f *File, path string) T {
	access := c.borrow(lib.pCreate(lib.datasetAccess), lib.pClose)
	c.check(lib.pOnExternal(access, lib.refuseLink, 0))
	linkRefused = false
	result := call(f.id, path, access)
	if linkRefused {
		c.fail(fmt.Errorf("it lies behind an external link, and %w", ErrElsewhere))
	}
	c.keep(hid(result))
	return result
}

// checkStorage fails unless the values can be read, and from this file alone.
func (c *calls) checkStorage(set hid) {
	options := c.borrow(lib.dCreation(set), lib.pClose)
	if c.count(lib.pLayout(options)) == virtualLayout {
		c.fail(fmt.Errorf("it is a virtual dataset, and %w", ErrElsewhere))
	}
	if c.count(lib.pExternals(options)) > 0 {
		c.fail(fmt.Errorf("it has external storage, and %w", ErrElsewhere))
	}
	// A read would blame a missing filter on the directory of plug-ins.
	for i := range c.count(lib.pFilters(options)) {
		name := make([]byte, 64)
		filter := lib.pFilter(options, uint32(i), nil, nil, nil, uintptr(len(name)-1), &name[0], nil)
		if c.count(filter) >= 0 && lib.zAvailable(filter) <= 0 {
			c.fail(fmt.Errorf("it needs the filter %q (%d), which this libhdf5 lacks", goString(&name[0]), filter))
		}
	}
}
