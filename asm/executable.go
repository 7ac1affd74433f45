//go:build unix && (amd64 || arm64)

package asm

import (
	"errors"

	"golang.org/x/sys/unix"
)

// enter calls the machine code at entry with frame in its frame register.
//
//go:noescape
func enter(entry, frame *byte)

// executable returns a function that runs code. Its pages are never writable
// and executable at once. The system brings Arm's instruction cache up to date
// when it makes them executable.
func executable(code []byte) (func(frame *byte), error) {
	pages, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	copy(pages, code)
	if err := unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		return nil, errors.Join(err, unix.Munmap(pages))
	}
	return func(frame *byte) { enter(&pages[0], frame) }, nil
}
