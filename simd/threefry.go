package simd

import "fmt"

// Threefry is Threefry-2x64 with 20 rounds (Salmon et al., SC11) on the bits of
// F64 lanes. Each lane gets 128 random bits that depend only on its own key and
// counter, so a stream is the same however the work is divided.
func Threefry(key, counter [2]Vec) [2]Vec {
	const rounds, parity = 20, 0x1bd11bdaa9fc1a22
	rotations := [...]int{16, 42, 12, 31, 16, 32, 24, 21}

	key[0].mustBeF64("Threefry")
	schedule := [3]Vec{key[0], key[1], key[0].Xor(key[1]).Xor(key[0].constantBits(parity))}
	x, y := counter[0].AddBits(key[0]), counter[1].AddBits(key[1])
	for round := range rounds {
		n := rotations[round%len(rotations)]
		x = x.AddBits(y)
		y = y.ShiftLeft(n).Or(y.ShiftRight(64 - n)).Xor(x)
		if round%4 == 3 {
			i := round/4 + 1
			x = x.AddBits(schedule[i%3])
			y = y.AddBits(schedule[(i+1)%3].AddBits(y.constantBits(uint64(i))))
		}
	}
	return [2]Vec{x, y}
}

// Unit turns random bits in F64 lanes into a number uniform in [0, 1), from the
// top 52 bits.
func (x Vec) Unit() Vec {
	x.mustBeF64("Unit")
	// As the fraction of 1, the bits give a number in [1, 2).
	one := x.constant(1)
	return x.ShiftRight(12).Or(one).Sub(one)
}

func (x Vec) mustBeF64(name string) {
	if x.Type() != F64 {
		panic(fmt.Sprintf("simd: %s needs %v, not %v", name, F64, x.Type()))
	}
}
