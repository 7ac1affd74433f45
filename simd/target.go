package simd

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// Target is an instruction set for which programs are built.
type Target uint8

// The targets. The zero value, Auto, stands for the result of [Best].
const (
	Auto   Target = iota
	Go            // the pure-Go executor, on any processor
	SSE           // SSE4.1
	AVX2          // AVX2 with FMA
	AVX512        // AVX-512 F, DQ, BW and VL
	NEON          // Armv8 Advanced SIMD
)

// MaxBytes is the size of the widest target's vector.
const MaxBytes = 64

var targets = [...]struct {
	name      string
	arch      string
	features  []cpuid.FeatureID
	bytes     int
	registers int
	fused     bool
}{
	Auto:   {name: "auto"},
	Go:     {"go", "", nil, MaxBytes, 32, false},
	SSE:    {"sse", "amd64", []cpuid.FeatureID{cpuid.SSE4}, 16, 16, false},
	AVX2:   {"avx2", "amd64", []cpuid.FeatureID{cpuid.AVX2, cpuid.FMA3}, 32, 16, true},
	AVX512: {"avx512", "amd64", []cpuid.FeatureID{cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512BW, cpuid.AVX512VL}, 64, 32, true},
	NEON:   {"neon", "arm64", nil, 16, 32, true}, // every arm64 processor has it
}

// Targets returns every target, the widest of each architecture first.
func Targets() []Target { return []Target{AVX512, AVX2, SSE, NEON, Go} }

// Supported returns the targets that this processor runs, the best first.
func Supported() []Target {
	var list []Target
	for _, t := range Targets() {
		if t.Supported() {
			list = append(list, t)
		}
	}
	return list
}

// Best returns the fastest target that this processor runs.
func Best() Target { return Supported()[0] }

// ParseTarget returns the target whose String is name.
func ParseTarget(name string) (Target, error) {
	for t := range targets {
		if targets[t].name == name {
			return Target(t), nil
		}
	}
	return 0, fmt.Errorf("unknown instruction set %q: use auto, avx512, avx2, sse, neon or go", name)
}

func (t Target) String() string { return targets[t].name }

// Arch returns the GOARCH that the target belongs to, or "" for any.
func (t Target) Arch() string { return targets[t].arch }

// Supported reports whether this processor runs the target.
func (t Target) Supported() bool {
	return t.Arch() == "" || t.Arch() == runtime.GOARCH && cpuid.CPU.Supports(targets[t].features...)
}

// Resolve replaces Auto by the best target, and refuses a target that this
// processor lacks.
func (t Target) Resolve() (Target, error) {
	if t == Auto {
		return Best(), nil
	}
	if !t.Supported() {
		var names []string
		for _, s := range Supported() {
			names = append(names, s.String())
		}
		return 0, fmt.Errorf("this processor lacks %v: use one of %s", t, strings.Join(names, ", "))
	}
	return t, nil
}

// Bytes returns the size of a vector.
func (t Target) Bytes() int { return targets[t].bytes }

// Lanes returns how many elements of the given type a vector holds.
func (t Target) Lanes(element Type) int { return t.Bytes() / element.Size() }

// Pattern returns the vector with which [Vec.Shuffle] sets lane i to lane from(i).
// It numbers bytes if a vector has 16, and 32-bit words otherwise.
func (t Target) Pattern(element Type, from func(lane int) int) []byte {
	pattern, unit := make([]byte, t.Bytes()), t.shuffleUnit()
	for at := 0; at < len(pattern); at += unit {
		pattern[at] = byte((from(at/element.Size())*element.Size() + at%element.Size()) / unit)
	}
	return pattern
}

func (t Target) shuffleUnit() int {
	if t.Bytes() == 16 {
		return 1
	}
	return 4
}

// Registers returns the number of vector registers, which bounds how much
// independent work a loop can usefully interleave.
func (t Target) Registers() int { return targets[t].registers }

// Fused reports whether [Vec.FMA] rounds once rather than twice.
func (t Target) Fused() bool { return targets[t].fused }
