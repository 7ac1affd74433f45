package mpi

import (
	"encoding/binary"
	"unsafe"
)

const bottom = 0 // MPI_BOTTOM in both families

// Parts describes one buffer for each process to [Queue.AllToAll]. The buffers
// lie anywhere in memory, which MPI's 32-bit offsets cannot span, so each gets a
// datatype that holds its address.
type Parts struct {
	buffers         [][]byte // kept from the collector
	counts, offsets []int32
	types           []byte // an array of MPI_Datatype
}

// Describe makes empty parts stand for buffers of less than 2 GiB each. The
// parts must be kept until the request is complete, and then released.
func (s *Session) Describe(p *Parts, buffers [][]byte) {
	p.buffers = append(p.buffers, buffers...)
	if p.counts == nil {
		p.counts, p.offsets, p.types = make([]int32, s.Count), make([]int32, s.Count), make([]byte, s.Count*s.handleBytes)
	}
	for i, buffer := range buffers {
		handle := s.handle(p.types, i)
		if len(buffer) == 0 {
			var byteType [8]byte
			binary.LittleEndian.PutUint64(byteType[:], uint64(s.byteType))
			copy(handle, byteType[:])
			continue
		}
		s.word, p.counts[i] = address(buffer), 1
		s.call(s.createType, 1, count(buffer), uintptr(unsafe.Pointer(&s.word)), s.byteType, address(handle))
		s.call(s.commitType, address(handle))
	}
}

// Release empties parts, which may then be described again.
func (s *Session) Release(p *Parts) {
	for i, n := range p.counts {
		if n > 0 {
			s.call(s.freeType, address(s.handle(p.types, i)))
		}
	}
	clear(p.counts)
	clear(p.buffers)
	p.buffers = p.buffers[:0]
}
