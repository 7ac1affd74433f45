package simd

import "fmt"

// Int is a signed 64-bit integer in a program. Its arithmetic wraps around.
type Int handle

func (i Int) binary(op Op, j Int) Int { return Int(handle(i).apply(op, Integer, handle(j))) }

// Add returns i + j.
func (i Int) Add(j Int) Int { return i.binary(OpAdd, j) }

// Plus returns i + n.
func (i Int) Plus(n int) Int {
	if n == 0 {
		return i
	}
	return i.Add(i.b.Int(n))
}

// Sub returns i - j.
func (i Int) Sub(j Int) Int { return i.binary(OpSub, j) }

// Mul returns i * j.
func (i Int) Mul(j Int) Int { return i.binary(OpMul, j) }

// Times returns i * n.
func (i Int) Times(n int) Int {
	if n == 1 {
		return i
	}
	return i.Mul(i.b.Int(n))
}

// Min returns the lesser of i and j.
func (i Int) Min(j Int) Int { return i.binary(OpMin, j) }

// And returns i & j.
func (i Int) And(j Int) Int { return i.binary(OpAnd, j) }

// Or returns i | j.
func (i Int) Or(j Int) Int { return i.binary(OpOr, j) }

// Xor returns i ^ j.
func (i Int) Xor(j Int) Int { return i.binary(OpXor, j) }

// ShiftLeft returns i << n.
func (i Int) ShiftLeft(n int) Int { return Int(handle(i).shift(OpShiftLeft, n)) }

// ShiftRight returns i >> n, filling with zeros.
func (i Int) ShiftRight(n int) Int { return Int(handle(i).shift(OpShiftRight, n)) }

// TrailingZeros returns the index of the lowest set bit. i must not be zero.
func (i Int) TrailingZeros() Int { return Int(handle(i).apply(OpTrailingZeros, Integer)) }

// Buffer is memory that the caller passes to a program. Buffers may overlap.
type Buffer handle

// From returns the buffer whose byte 0 is that byte of m. Made ahead of a loop, it
// spares the loop an addition for each access.
func (m Buffer) From(offset Int) Buffer {
	return Buffer(m.b.emit(Inst{Op: OpAdd, Type: Memory, Args: [3]Value{m.id, offset.id}}))
}

// Start returns the address of the buffer's first byte.
func (m Buffer) Start() Address { return Address{buffer: m} }

// At returns the address of byte index*scale. The scale is 1, 2, 4 or 8.
func (m Buffer) At(index Int, scale int) Address {
	if scale != 1 && scale != 2 && scale != 4 && scale != 8 {
		panic(fmt.Sprintf("simd: address scale %d", scale))
	}
	return Address{buffer: m, index: index.id, scale: uint8(scale)}
}

// Address is a place in a buffer. Only Stream needs it to be aligned.
type Address struct {
	buffer Buffer
	index  Value
	scale  uint8
	offset int
}

// Plus returns the address so many bytes further on.
func (a Address) Plus(bytes int) Address {
	a.offset += bytes
	return a
}

func (a Address) access(op Op, t Type, size int, stored Value) handle {
	b := a.buffer.b
	if size < 4 || size&(size-1) != 0 || size > b.Target().Bytes() || a.offset != int(int32(a.offset)) {
		panic(fmt.Sprintf("simd: access to %d bytes at offset %d on %v", size, a.offset, b.Target()))
	}
	return b.emit(Inst{Op: op, Type: t, Args: [3]Value{a.buffer.id, a.index, stored},
		Scale: a.scale, Size: uint8(size), Imm: int64(a.offset)})
}

func (a Address) lanes(t Type) int { return a.buffer.b.Target().Lanes(t) }

// Load reads a whole vector.
func (a Address) Load(t Type) Vec { return a.LoadRepeat(t, a.lanes(t)) }

// LoadRepeat reads n elements, a power of two, and repeats them over a vector.
func (a Address) LoadRepeat(t Type, n int) Vec { return Vec(a.access(OpLoad, t, n*t.Size(), 0)) }

// Store writes a whole vector.
func (a Address) Store(x Vec) { a.StoreFirst(x, a.lanes(x.Type())) }

// StoreFirst writes the first n lanes, a power of two.
func (a Address) StoreFirst(x Vec, n int) { a.access(OpStore, Void, n*x.Type().Size(), x.id) }

// Stream writes a whole vector without reading its cache line first. The
// address must be a multiple of the vector's size.
func (a Address) Stream(x Vec) { a.access(OpStream, Void, x.b.Target().Bytes(), x.id) }

// Prefetch asks for the cache line. It is only a hint, so the address may lie
// outside the buffer.
func (a Address) Prefetch() { a.access(OpPrefetch, Void, 8, 0) }

// LoadUint32 reads an unsigned 32-bit integer.
func (a Address) LoadUint32() Int { return Int(a.access(OpLoad, Integer, 4, 0)) }

// LoadInt64 reads a 64-bit integer.
func (a Address) LoadInt64() Int { return Int(a.access(OpLoad, Integer, 8, 0)) }

// StoreUint32 writes the low 32 bits of i.
func (a Address) StoreUint32(i Int) { a.access(OpStore, Void, 4, i.id) }

// StoreInt64 writes i.
func (a Address) StoreInt64(i Int) { a.access(OpStore, Void, 8, i.id) }
