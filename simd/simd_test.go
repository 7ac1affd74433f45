package simd_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/weft-hpc/weft/simd"
)

func axpy(target simd.Target, t simd.Type) *simd.Program {
	b := simd.NewBuilder("axpy", target)
	x, y, size, a := b.Buffer(), b.Buffer(), b.IntParam(), b.Param(t)
	b.For(b.Int(0), size, b.Target().Bytes(), func(i simd.Int) {
		y.At(i, 1).Store(a.FMA(x.At(i, 1).Load(t), y.At(i, 1).Load(t)))
	})
	return b.Finish()
}

func Example() {
	x, y := []float64{1, 2, 3, 4}, []float64{10, 10, 10, 10}
	simd.NewExecutor(axpy(simd.NEON, simd.F64)).Run(&simd.Args{
		Buffers: [][]byte{simd.Bytes(x), simd.Bytes(y)}, Ints: []int{32}, Floats: []float64{2}})
	fmt.Println(y)
	// Output: [12 14 16 18]
}

// A product just under half a unit in the last place makes a tie in float64.
func TestSingleFMARoundsOnce(t *testing.T) {
	rng, run := rand.New(rand.NewPCG(1, 1)), simd.NewExecutor(axpy(simd.NEON, simd.F32))
	for range 1000 {
		small := float32(1+rng.IntN(9)) * 0x1p-23
		a, x, y := 1+small, float32(1-2*rng.IntN(2))*(1-small)*0x1p-24, 1+rng.Float32()
		exact := new(big.Float).SetPrec(200).SetFloat64(float64(a) * float64(x))
		want, _ := exact.Add(exact, big.NewFloat(float64(y))).Float32()
		got := []float32{y, 0, 0, 0}
		run.Run(&simd.Args{Buffers: [][]byte{simd.Bytes([]float32{x, 0, 0, 0}), simd.Bytes(got)}, Ints: []int{16}, Floats: []float64{float64(a)}})
		if got[0] != want {
			t.Fatalf("%x*%x + %x gives %x, want %x", a, x, y, got[0], want)
		}
	}
}

// Two variables that take each other's values, through an inner loop that leaves
// them alone.
func TestVariablesChangeAtOnce(t *testing.T) {
	b := simd.NewBuilder("fibonacci", simd.Go)
	out, x, y := b.Buffer(), simd.NewVar(b.Int(0)), simd.NewVar(b.Int(1))
	b.For(b.Int(0), b.Int(10), 1, func(i simd.Int) {
		b.For(b.Int(0), i, 1, func(simd.Int) {})
		old := x.Get()
		x.Set(y.Get())
		y.Set(old.Add(y.Get()))
	})
	out.Start().StoreInt64(x.Get())
	got := []int64{0}
	if simd.NewExecutor(b.Finish()).Run(&simd.Args{Buffers: [][]byte{simd.Bytes(got)}}); got[0] != 55 {
		t.Errorf("got %d, want 55", got[0])
	}
}

func TestMistakesPanic(t *testing.T) {
	b := simd.NewBuilder("", simd.SSE)
	for want, mistake := range map[string]func(){
		"types f32 and f64": func() { b.Const(simd.F32, 1).Add(b.Const(simd.F64, 1)) },
		"outside its loop": func() {
			var inner simd.Int
			b.For(b.Int(0), b.Int(2), 1, func(i simd.Int) { inner = i.Times(3) })
			inner.Plus(1)
		},
		"bytes 16 to 32 of buffer 0, which has 24": func() {
			simd.NewExecutor(axpy(simd.SSE, simd.F64)).Run(&simd.Args{Buffers: [][]byte{make([]byte, 24, 64), make([]byte, 32)}, Ints: []int{32}, Floats: []float64{0}})
		},
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}()
			mistake()
		}()
	}
}

func TestFingerprintsTellProgramsApart(t *testing.T) {
	p, seen := axpy(simd.SSE, simd.F32), map[simd.Fingerprint]bool{}
	for _, target := range simd.Targets() {
		seen[axpy(target, simd.F32).Fingerprint()], seen[axpy(target, simd.F64).Fingerprint()] = true, true
	}
	if p.Name = "other"; len(seen) != 2*len(simd.Targets()) || !seen[p.Fingerprint()] {
		t.Errorf("%d fingerprints", len(seen))
	}
}

func TestArrayGrowsAlignedAndKeepsItsData(t *testing.T) {
	var a simd.Array[uint32]
	defer a.Free()
	for n := 1; n < 1<<21; n *= 3 {
		old := slices.Clone(a.Data)
		if err := a.Resize(n); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(a.Data, append(old, make([]uint32, n-len(old))...)) || uintptr(unsafe.Pointer(&a.Data[0]))%simd.MaxBytes != 0 {
			t.Fatalf("at %d elements", n)
		}
		a.Data[n-1] = uint32(n)
	}
	if err := a.Resize(math.MaxInt / 8); err == nil || !strings.Contains(err.Error(), "GB of memory") {
		t.Errorf("a huge array gives %v", err)
	}
}

// Half a terabyte in all, of which one array at a time is reachable.
func TestDroppedArraysAreCollected(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("arrays lie on the Go heap here")
	}
	for range 2000 {
		if err := new(simd.Array[byte]).Resize(1 << 28); err != nil {
			t.Fatal(err)
		}
	}
}
