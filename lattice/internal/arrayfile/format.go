package arrayfile

import (
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"unsafe"

	"github.com/minio/highwayhash"

	"github.com/weft-hpc/weft/internal/hdf5"
)

const (
	fieldPath     = "/field"
	formatVersion = 1

	formatAttribute   = "weft_format"
	shapeAttribute    = "weft_shape"
	sitesAttribute    = "weft_sites"
	checksumAttribute = "weft_checksum"

	// checksumKey is public: the checksum detects damage, not forgery.
	checksumKey = "Weft field file checksum key v1."
)

// label is what Weft records about a dataset in its attributes.
type label struct{ shape, sites, checksum string }

func (l label) write(f *hdf5.File) error {
	return errors.Join(
		f.SetInts(fieldPath, formatAttribute, formatVersion),
		f.SetStrings(fieldPath, shapeAttribute, l.shape),
		f.SetStrings(fieldPath, sitesAttribute, l.sites),
		f.SetStrings(fieldPath, checksumAttribute, l.checksum),
	)
}

// readLabel returns nil for a dataset that is not Weft's.
func readLabel(d *hdf5.Dataset) (*label, error) {
	version, err := d.Int(formatAttribute)
	switch {
	case errors.Is(err, hdf5.ErrNoAttribute):
		return nil, nil
	case err != nil:
		return nil, err
	case version > formatVersion:
		return nil, fmt.Errorf("it has format version %d, newer than this Weft's %d", version, formatVersion)
	case version < 1:
		return nil, fmt.Errorf("it has format version %d, which no Weft writes", version)
	}
	var l label
	if l.shape, err = d.Text(shapeAttribute); err != nil {
		return nil, err
	}
	if l.sites, err = d.Text(sitesAttribute); err != nil {
		return nil, err
	}
	if l.checksum, err = d.Text(checksumAttribute); err != nil {
		return nil, err
	}
	return &l, nil
}

// checksum is the 128-bit HighwayHash of a stream of floats.
type checksum struct{ state hash.Hash }

func newChecksum() checksum {
	state, err := highwayhash.New128([]byte(checksumKey))
	if err != nil {
		panic(err) // only a key of the wrong length
	}
	return checksum{state}
}

func (c checksum) add(data []byte) { _, _ = c.state.Write(data) }

func (c checksum) String() string { return hex.EncodeToString(c.state.Sum(nil)) }

// bytesOf returns data as the file stores it: libhdf5 is loaded only on
// little-endian processors.
func bytesOf[T Float](data []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*sizeOf[T]())
}
