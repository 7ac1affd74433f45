package hdf5

// Kind says what a name in a file stands for.
type Kind uint8

// The kinds of entries.
const (
	DatasetEntry  Kind = iota
	AliasEntry         // a soft link, or a further name of an object already listed
	ExternalEntry      // a link out of the file
	OtherEntry         // a group or a named type
)

// Entry is a name in a file.
type Entry struct {
	Path string
	Kind Kind
}

// linkRecord is H5L_info_t, and the start of H5L_info2_t, whose token begins
// with the address.
type linkRecord struct {
	class   int32
	_       int64
	_       int32
	address uint64
}

type link struct {
	path string
	linkRecord
}

// visited collects the calls of visitLink.
var visited []link

func visitLink(_ hid, name *byte, record *linkRecord, _ uintptr) uintptr {
	visited = append(visited, link{"/" + goString(name), *record})
	return 0
}

// Entries lists the names in all groups, depth first and alphabetically. It
// follows neither soft nor external links.
func (f *File) Entries() ([]Entry, error) {
	var entries []Entry
	err := do(func(c *calls) {
		defer func() { visited = nil }()
		c.check(lib.lVisit(f.id, nameIndex, increasing, lib.visitLink, 0))
		seen := map[uint64]bool{}
		for _, l := range visited {
			kind := ExternalEntry
			switch {
			case l.class == softLink, l.class == hardLink && seen[l.address]:
				kind = AliasEntry
			case l.class == hardLink:
				seen[l.address] = true
				kind = c.objectKind(f, l.path)
			}
			entries = append(entries, Entry{l.path, kind})
		}
	})
	if err != nil {
		return nil, err
	}
	return entries, nil
}

// Has reports whether a path from the root names anything. Unlike Entries, it
// follows soft links.
func (f *File) Has(path string) (bool, error) {
	found := true
	err := do(func(c *calls) {
		// The library fails on a path through a missing group.
		for end := 2; end <= len(path) && found; end++ {
			if end == len(path) || path[end] == '/' {
				found = local(c, lib.lExists, f, path[:end]) > 0
			}
		}
	})
	return found, about(path, err)
}

// objectKind closes the object at once, since a file may have very many.
func (c *calls) objectKind(f *File, path string) Kind {
	object := c.keep(lib.oOpen(f.id, path, defaults))
	isDataset := c.count(lib.iType(object)) == datasetID
	c.check(lib.oClose(object))
	if isDataset {
		return DatasetEntry
	}
	return OtherEntry
}
