package simd

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Builder writes one program. It merges repeated pure operations and drops
// unused ones. It keeps the rest in the order written, and hoists nothing but
// constants and parameters out of loops.
type Builder struct {
	program Program
	code    []Inst // by Value, in order of creation
	scopeOf []*scope
	order   []Value // of execution, without constants and parameters
	scope   *scope
	root    *scope
	known   map[Inst]Value
	same    map[Value]Value // a phi that its loop never changes, to its first value
}

// NewBuilder starts a program for a target other than Auto.
func NewBuilder(name string, target Target) *Builder {
	if target == Auto {
		panic("simd: resolve the target before building for it")
	}
	root := &scope{}
	return &Builder{
		program: Program{Name: name, Target: target},
		code:    []Inst{{}},
		scopeOf: []*scope{root},
		scope:   root,
		root:    root,
		known:   map[Inst]Value{},
		same:    map[Value]Value{},
	}
}

// Target returns the target that the program is built for.
func (b *Builder) Target() Target { return b.program.Target }

// Buffer declares the next buffer parameter.
func (b *Builder) Buffer() Buffer {
	b.program.Buffers++
	return Buffer(b.emit(Inst{Op: OpParam, Type: Memory, Imm: int64(b.program.Buffers - 1)}))
}

// IntParam declares the next integer parameter.
func (b *Builder) IntParam() Int {
	b.program.Ints++
	return Int(b.emit(Inst{Op: OpParam, Type: Integer, Imm: int64(b.program.Ints - 1)}))
}

// Param declares the next float parameter, which fills every lane.
func (b *Builder) Param(t Type) Vec {
	b.program.Floats = append(b.program.Floats, t)
	return Vec(b.emit(Inst{Op: OpParam, Type: t, Imm: int64(len(b.program.Floats) - 1)}))
}

// Int returns an integer constant.
func (b *Builder) Int(n int) Int {
	return Int(b.emit(Inst{Op: OpConst, Type: Integer, Imm: int64(n)}))
}

// Const returns a constant vector, whose lanes repeat the given values.
func (b *Builder) Const(t Type, lanes ...float64) Vec {
	return b.Bits(t, Fill(make([]byte, b.Target().Bytes()), t, lanes...))
}

// Bits returns a constant vector that repeats the given bytes.
func (b *Builder) Bits(t Type, data []byte) Vec {
	return Vec(b.emit(Inst{Op: OpConst, Type: t, Data: strings.Repeat(string(data), b.Target().Bytes()/len(data))}))
}

// Fill repeats the values, as elements of type t, over dst and returns it.
func Fill(dst []byte, t Type, values ...float64) []byte {
	for i := range len(dst) / t.Size() {
		if x := values[i%len(values)]; t == F32 {
			binary.LittleEndian.PutUint32(dst[4*i:], math.Float32bits(float32(x)))
		} else {
			binary.LittleEndian.PutUint64(dst[8*i:], math.Float64bits(x))
		}
	}
	return dst
}

// handle is a value together with the builder that it belongs to.
type handle struct {
	b  *Builder
	id Value
}

func (h handle) typ() Type { return h.b.code[h.id].Type }

// apply emits an operation on h and the other operands, which must all have
// one type.
func (h handle) apply(op Op, result Type, others ...handle) handle {
	in := Inst{Op: op, Type: result, Args: [3]Value{h.id}}
	for i, o := range others {
		h.mustMatch(o)
		in.Args[i+1] = o.id
	}
	return h.b.emit(in)
}

func (h handle) mustMatch(o handle) {
	if o.b != h.b {
		panic("simd: operand is unset or from another program")
	}
	if o.typ() != h.typ() {
		panic(fmt.Sprintf("simd: operands of types %v and %v", h.typ(), o.typ()))
	}
}

func (h handle) shift(op Op, n int) handle {
	if n <= 0 || n >= 8*h.typ().Size() {
		panic(fmt.Sprintf("simd: shift of %v by %d bits", h.typ(), n))
	}
	return h.b.emit(Inst{Op: op, Type: h.typ(), Args: [3]Value{h.id}, Imm: int64(n)})
}

func (b *Builder) emit(in Inst) handle {
	for _, a := range in.Args {
		b.mustReach(a)
	}
	pure := !in.Op.HasEffect() && in.Op != OpLoad && in.Op != OpPhi
	if v, ok := b.known[in]; ok && !b.scopeOf[v].closed {
		return handle{b, v}
	}
	v := Value(len(b.code))
	b.code = append(b.code, in)
	if pure {
		b.known[in] = v
	}
	if in.Op == OpConst || in.Op == OpParam {
		b.scopeOf = append(b.scopeOf, b.root)
	} else {
		b.scopeOf = append(b.scopeOf, b.scope)
		b.order = append(b.order, v)
	}
	return handle{b, v}
}

func (b *Builder) mustReach(v Value) {
	if b.scopeOf[v].closed {
		panic("simd: value used outside its loop; carry it out in a Var")
	}
}

// Finish returns the program. The builder must not be used again.
func (b *Builder) Finish() *Program {
	var work, order []Value
	for v := range b.code {
		in := &b.code[v]
		for i := range in.Args {
			for b.same[in.Args[i]] != 0 {
				in.Args[i] = b.same[in.Args[i]]
			}
		}
		if in.Op.HasEffect() {
			work = append(work, Value(v))
		}
		if in.Op == OpConst || in.Op == OpParam {
			order = append(order, Value(v))
		}
	}
	used := make([]bool, len(b.code))
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if !used[v] {
			used[v] = true
			work = append(work, b.code[v].Args[:]...)
		}
	}
	order = slices.DeleteFunc(append(order, b.order...), func(v Value) bool { return !used[v] })

	renamed := make([]Value, len(b.code))
	for i, v := range order {
		renamed[v] = Value(i + 1)
	}
	p := b.program
	p.Code = make([]Inst, 1, len(order)+1)
	for _, v := range order {
		in := b.code[v]
		for i, a := range in.Args {
			in.Args[i] = renamed[a]
		}
		p.Code = append(p.Code, in)
	}
	return &p
}
