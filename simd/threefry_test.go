package simd_test

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/weft-hpc/weft/simd"
)

func plainThreefry(key, counter [2]uint64) [2]uint64 {
	k0, k1, k2 := key[0], key[1], key[0]^key[1]^0x1bd11bdaa9fc1a22
	x, y := counter[0]+k0, counter[1]+k1
	for group := range uint64(5) {
		for _, n := range [2][4]int{{16, 42, 12, 31}, {16, 32, 24, 21}}[group%2] {
			x += y
			y = bits.RotateLeft64(y, n) ^ x
		}
		k0, k1, k2 = k1, k2, k0
		x, y = x+k0, y+k1+group+1
	}
	return [2]uint64{x, y}
}

func TestThreefry(t *testing.T) {
	const ones = math.MaxUint64
	type vector struct{ counter, key, want [2]uint64 }
	// The known answers for "threefry2x64 20" in Random123's kat_vectors.
	vectors := []vector{
		{[2]uint64{0, 0}, [2]uint64{0, 0}, [2]uint64{0xc2b6e3a8c2c69865, 0x6f81ed42f350084d}},
		{[2]uint64{ones, ones}, [2]uint64{ones, ones}, [2]uint64{0xe02cb7c4d95d277a, 0xd06633d0893b8b68}},
		{
			[2]uint64{0x243f6a8885a308d3, 0x13198a2e03707344},
			[2]uint64{0xa4093822299f31d0, 0x082efa98ec4e6c89},
			[2]uint64{0x263c7d30bb0f0af1, 0x56be8361d3311526},
		},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		counter, key := [2]uint64{random.Uint64(), random.Uint64()}, [2]uint64{random.Uint64(), random.Uint64()}
		vectors = append(vectors, vector{counter, key, plainThreefry(key, counter)})
	}
	columns := make([][]uint64, 4)
	for _, v := range vectors {
		for i, word := range []uint64{v.key[0], v.key[1], v.counter[0], v.counter[1]} {
			columns[i] = append(columns[i], word)
		}
	}
	for _, target := range simd.Supported() {
		for word := range 2 {
			got := mapLanes(target, simd.F64, func(in []simd.Vec) simd.Vec {
				return simd.Threefry([2]simd.Vec(in[:2]), [2]simd.Vec(in[2:]))[word]
			}, columns...)
			for i, v := range vectors {
				if got[i] != v.want[word] {
					t.Fatalf("%v: key %x, counter %x: word %d is %x, want %x", target, v.key, v.counter, word, got[i], v.want[word])
				}
			}
		}
	}
}

func TestUnit(t *testing.T) {
	words := []uint64{0, 1<<12 - 1, 1 << 12, 1 << 63, math.MaxUint64}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		words = append(words, random.Uint64())
	}
	for _, target := range simd.Supported() {
		got := mapLanes(target, simd.F64, func(in []simd.Vec) simd.Vec { return in[0].Unit() }, words)
		for i, word := range words {
			if want := float64(word>>12) * 0x1p-52; got[i] != math.Float64bits(want) {
				t.Fatalf("%v: Unit(%x) = %v, want %v", target, word, math.Float64frombits(got[i]), want)
			}
		}
	}
}

func TestRandomBitsNeedF64(t *testing.T) {
	x := simd.NewBuilder("single", simd.Go).Param(simd.F32)
	for name, misuse := range map[string]func(){
		"Threefry": func() { simd.Threefry([2]simd.Vec{x, x}, [2]simd.Vec{x, x}) },
		"Unit":     func() { x.Unit() },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			misuse()
		})
	}
}
