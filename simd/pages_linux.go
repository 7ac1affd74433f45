package simd

import "golang.org/x/sys/unix"

func mapPages(size int) ([]byte, error) {
	pages, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil {
		// Only advice: a kernel without huge pages refuses it, which is harmless.
		_ = unix.Madvise(pages, unix.MADV_HUGEPAGE)
	}
	return pages, err
}

func unmapPages(pages []byte) {
	if err := unix.Munmap(pages); err != nil {
		panic("simd: " + err.Error())
	}
}
