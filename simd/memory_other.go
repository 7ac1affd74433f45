//go:build !linux

package simd

import "math"

func addressRoom() float64 { return math.Inf(1) }
