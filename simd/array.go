package simd

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"unsafe"
)

// Element is what an Array can hold.
type Element interface {
	~byte | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64 | ~complex64 | ~complex128 | ~[3]float64 | ~[3]int32
}

// Bytes returns the memory of s, to be passed to a program as a buffer.
func Bytes[T Element](s []T) []byte { return View[byte](s) }

// View returns the memory of s as elements of another type.
func View[To, From Element](s []From) []To {
	var to To
	var from From
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}

// Array is a growable array aligned to [MaxBytes]. A large one lies outside
// the Go heap, so Data is valid only while the Array is reachable, and until
// the next Resize or Free. The zero value is empty. An Array must not be
// copied, but two may be swapped.
type Array[T Element] struct {
	Data    []T
	mapping *mapping
}

// mapping is memory from the operating system.
type mapping struct {
	pages   []byte
	cleanup runtime.Cleanup
}

// Resize makes len(Data) equal n and keeps the elements that remain. New
// elements are zero unless the array was that long before.
func (a *Array[T]) Resize(n int) error {
	if n <= cap(a.Data) {
		a.Data = a.Data[:n]
		return nil
	}
	var element T
	size := int(unsafe.Sizeof(element))
	if err := CheckMemory(float64(n-cap(a.Data)) * float64(size)); err != nil {
		return err
	}
	// The spare room costs nothing until it is touched.
	block, m, err := allocate(max(n+n/16, cap(a.Data)+cap(a.Data)/2) * size)
	if err != nil {
		return err
	}
	data := View[T](block)[:n]
	copy(data, a.Data)
	a.Free()
	a.Data, a.mapping = data, m
	return nil
}

// Bytes returns Data as a buffer for a program.
func (a *Array[T]) Bytes() []byte { return Bytes(a.Data) }

// Free gives the memory back at once and leaves the array empty. Without it
// the garbage collector does so, later.
func (a *Array[T]) Free() {
	if m := a.mapping; m != nil {
		m.cleanup.Stop()
		release(m.pages)
	}
	*a = Array[T]{}
}

const (
	// smallest is the size below which a mapping is not worth its system calls.
	smallest = 256 << 10
	// slack is how much may be mapped before the first forced collection.
	slack = 1 << 30
)

var (
	mapped      atomic.Int64 // bytes now
	surviving   atomic.Int64 // bytes at the last forced collection
	allocations atomic.Int64
)

func allocate(size int) ([]byte, *mapping, error) {
	if size < smallest {
		block := make([]byte, size+MaxBytes)
		start := int(-uintptr(unsafe.Pointer(&block[0])) % MaxBytes)
		return block[start : start+size], nil, nil
	}
	// The collector does not see these bytes, so tell it when they have doubled.
	if now := mapped.Load(); now > 2*surviving.Load()+slack {
		surviving.Store(now)
		runtime.GC()
	}
	// Arrays that start at the same offset in a page compete for cache sets.
	start := int(allocations.Add(1)*5%64) * MaxBytes
	pages, err := mapPages(start + size)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot get %.1f GB of memory: %w", float64(size)/1e9, err)
	}
	mapped.Add(int64(len(pages)))
	m := &mapping{pages: pages}
	m.cleanup = runtime.AddCleanup(m, release, pages)
	return pages[start:], m, nil
}

func release(pages []byte) {
	if now := mapped.Add(-int64(len(pages))); now < surviving.Load() {
		surviving.Store(now)
	}
	unmapPages(pages)
}
