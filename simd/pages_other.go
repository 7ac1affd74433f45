//go:build !linux

package simd

// The Go heap aligns objects of this size to a page.
func mapPages(size int) ([]byte, error) { return make([]byte, size), nil }

func unmapPages([]byte) {}
