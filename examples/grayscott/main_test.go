package main

import (
	"bytes"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/weft-hpc/weft/lattice"
)

func TestAgainstPlainLoops(t *testing.T) {
	const n, steps, feed, kill = 29, 50, 0.037, 0.06
	v := lattice.ToSlice[float64](react(n, 0, feed, kill))
	u := make([]float64, n*n)
	for i := range u {
		u[i] = 1 - 2*v[i]
	}
	laplacian := func(f []float64, i int) float64 {
		x, y := i/n, i%n
		return f[(x+1)%n*n+y] + f[(x+n-1)%n*n+y] + f[x*n+(y+1)%n] + f[x*n+(y+n-1)%n] - 4*f[i]
	}
	for range steps {
		nextU, nextV := make([]float64, n*n), make([]float64, n*n)
		for i := range u {
			reaction := u[i] * v[i] * v[i]
			nextU[i] = u[i] + 0.16*laplacian(u, i) - reaction + feed*(1-u[i])
			nextV[i] = v[i] + 0.08*laplacian(v, i) + reaction - (feed+kill)*v[i]
		}
		u, v = nextU, nextV
	}
	got := lattice.ToSlice[float64](react(n, steps, feed, kill))
	if d := floats.Distance(got, v, math.Inf(1)); !(d < 1e-5) {
		t.Errorf("v differs from the plain loops' by %g", d)
	}
}

// A flat picture, a single blob and noise all have a wrong count of stripes.
func TestPictureHasStripes(t *testing.T) {
	const n = 64
	path := filepath.Join(t.TempDir(), "v.png")
	os.Args = []string{"grayscott", "--size", "64", "--steps", "4000", "--out", path}
	main()

	picture := lattice.Must(png.Decode(bytes.NewReader(lattice.Must(os.ReadFile(path)))))
	if size := picture.Bounds().Size(); size.X != n || size.Y != n {
		t.Fatalf("the picture is %v", size)
	}
	bright := func(x, y int) bool { return color.GrayModel.Convert(picture.At(x%n, y)).(color.Gray).Y > 128 }
	edges := 0
	for i := range n * n {
		if bright(i%n, i/n) != bright(i%n+1, i/n) {
			edges++
		}
	}
	if stripes := float64(edges) / 2 / n; stripes < 2.5 || stripes > 6 {
		t.Errorf("a row crosses %.1f stripes on average, want about 4", stripes)
	}
}
