package checkpoint

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"

	"github.com/minio/highwayhash"
)

const (
	magic         = "\x89WEFTCK\n"
	formatVersion = 1
	originFlag    = 1
	maxHeader     = 256 << 20
	checksumKey   = "Weft checkpoint checksum key v1."
	checksumSize  = highwayhash.Size128
)

// pieceBytes is the most of an array that process 0 holds for others. A piece
// stays in the cache between its copy, its hash and its write.
const pieceBytes = 1 << 20

// preamble is the start of the file.
type preamble struct {
	Magic          [len(magic)]byte
	Version, Flags uint32
	Atoms, Header  uint64
}

var preambleSize = int64(binary.Size(preamble{}))

func newPreamble(header int, origin bool) preamble {
	p := preamble{Magic: [len(magic)]byte([]byte(magic)), Version: formatVersion, Header: uint64(header)}
	if origin {
		p.Flags = originFlag
	}
	return p
}

func (p *preamble) hasOrigin() bool { return p.Flags&originFlag != 0 }

// fileSize returns the size that p implies, or -1 if Save cannot have written p.
func (p *preamble) fileSize() int64 {
	if p.Version != formatVersion || p.Flags&^originFlag != 0 || p.Header > maxHeader || p.Atoms > 1<<48 {
		return -1
	}
	size := preambleSize + int64(p.Header) + checksumSize
	for _, a := range new(Content).arrays(p.hasOrigin()) {
		size += int64(p.Atoms) * int64(a.width)
	}
	return size
}

// Recognise reports whether a file that starts with head is a checkpoint. It
// looks at 8 bytes.
func Recognise(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

func newChecksum() hash.Hash {
	sum, err := highwayhash.New128([]byte(checksumKey))
	if err != nil {
		panic(err) // only a key of the wrong length
	}
	return sum
}

// checkByteOrder fails where the arrays' memory is not what the file holds.
func checkByteOrder() error {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return errors.New("checkpoints need a little-endian processor")
	}
	return nil
}

// verify checks every byte of a file, in constant memory.
func verify(file *io.SectionReader) (p preamble, err error) {
	head := make([]byte, min(preambleSize, file.Size()))
	if len(head) == 0 {
		return p, errors.New("it is empty")
	}
	if _, err := file.ReadAt(head, 0); err != nil {
		return p, err
	}
	if !Recognise(head) && !bytes.HasPrefix([]byte(magic), head) {
		return p, errors.New("it is not a Weft checkpoint")
	}
	if _, err := binary.Decode(head, binary.LittleEndian, &p); err != nil {
		return p, errors.New("it is cut short")
	}
	size := p.fileSize()
	switch {
	case p.Version > formatVersion:
		return p, fmt.Errorf("it has format version %d, and this Weft reads only %d", p.Version, formatVersion)
	case size < 0:
		return p, errors.New("it is damaged: its first bytes make no sense")
	case size != file.Size():
		return p, fmt.Errorf("it is damaged: it has %d bytes and should have %d", file.Size(), size)
	}
	sum, stored := newChecksum(), make([]byte, checksumSize)
	if _, err := io.CopyBuffer(sum, io.NewSectionReader(file, 0, size-checksumSize), make([]byte, min(size, pieceBytes))); err != nil {
		return p, err
	}
	if _, err := file.ReadAt(stored, size-checksumSize); err != nil {
		return p, err
	}
	if !bytes.Equal(sum.Sum(nil), stored) {
		return p, errors.New("it is damaged: its checksum does not match")
	}
	return p, nil
}
