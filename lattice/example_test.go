package lattice_test

import (
	"fmt"

	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/mat"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

func ExampleGrid_NewField() {
	g := lattice.Must(lattice.New([]int{4, 4, 4, 8}))
	defer g.Close()
	psi := lattice.Must(g.NewField(expr.SpinColourVector, lattice.Single, lattice.Odd, lattice.Antiperiodic.Along(3)))
	fmt.Println(psi.Shape(), psi.Precision(), psi.Parity())
	// Output: complex spin vector(4) colour vector(3) single odd
}

func ExampleGrid_Prepare() {
	g := lattice.Must(lattice.New([]int{10, 10}))
	u := lattice.Must(g.NewField(expr.Real))
	var step expr.Param
	var total float64
	st := g.Prepare(
		lattice.Assign(u, expr.Add(u, &step)),
		lattice.SumInto(&total, u))
	for _, step.Value = range []float64{1, 0.5} {
		st.Run()
		fmt.Println(total)
	}
	fmt.Println(st.Passes(), "pass")
	// Output:
	// 100
	// 150
	// 1 pass
}

func ExampleField_Set() {
	g := lattice.Must(lattice.New([]int{2, 3}))
	u := lattice.Must(g.NewField(expr.Real))
	u.Set(expr.Add(expr.Scale(10, g.Coordinate(0)), g.Coordinate(1)))
	fmt.Println(lattice.ToSlice[float64](u), u.At(1, 2))
	// Output: [0 1 2 10 11 12] 12
}

func ExampleField_Fill() {
	g := lattice.Must(lattice.New([]int{3}))
	z := lattice.Must(g.NewField(expr.Complex))
	z.Fill(func(site []int, value []float64) { value[0], value[1] = 1, float64(site[0]) })
	fmt.Println(lattice.ToSlice[complex128](z))
	// Output: [(1+0i) (1+1i) (1+2i)]
}

func ExampleField_On() {
	g := lattice.Must(lattice.New([]int{2, 4}))
	u := lattice.Must(g.NewField(expr.Real))
	u.On(lattice.Even).Set(expr.Const(1))
	u.On(lattice.Odd).Set(expr.Neighbours(u))
	fmt.Println(mat.Formatted(u.Dense()))
	// Output:
	// ⎡1  4  1  4⎤
	// ⎣4  1  4  1⎦
}

// A shift by one step takes a half field to the other colour.
func ExampleParity() {
	g := lattice.Must(lattice.New([]int{6}))
	even := lattice.Must(g.NewField(expr.Real, lattice.Even))
	odd := lattice.Must(even.Like(lattice.Odd))
	even.Set(g.Coordinate(0))
	odd.Set(expr.Shift(even, 0, 1))
	fmt.Println(lattice.ToSlice[float64](even), lattice.ToSlice[float64](odd))
	// Output: [0 0 2 0 4 0] [0 2 0 4 0 0]
}

func ExampleBoundary() {
	g := lattice.Must(lattice.New([]int{4}))
	for _, b := range []lattice.Boundary{lattice.Periodic, lattice.Antiperiodic, lattice.FixedEnds(7, 9), lattice.ZeroGradient} {
		u := lattice.Must(g.NewField(expr.Real, b))
		lattice.FromSlice(u, []float64{1, 2, 3, 4})
		u.Set(expr.Shift(u, 0, -2))
		fmt.Println(lattice.ToSlice[float64](u))
	}
	// Output:
	// [3 4 1 2]
	// [-3 -4 1 2]
	// [7 7 1 2]
	// [2 1 1 2]
}

func ExampleSum() {
	x := lattice.Must(lattice.New([]int{5})).Coordinate(0)
	fmt.Println(lattice.Sum(x), lattice.Norm2(x), lattice.Min(x), lattice.Max(x))
	fmt.Println(lattice.Sum(expr.Greater(x, expr.Const(2))), "sites")
	// Output:
	// 10 30 0 4
	// 2 sites
}

func ExampleSliceSum() {
	g := lattice.Must(lattice.New([]int{10, 3}))
	fmt.Println(lattice.SliceSum(g.Coordinate(1), 1))
	// Output: [0 10 20]
}

func ExampleRandom() {
	g := lattice.Must(lattice.New([]int{16, 16}))
	u, v := lattice.Must(g.NewField(expr.Real)), lattice.Must(g.NewField(expr.Real))
	rng := g.NewRandom(1)
	noise := rng.Gaussian(expr.Real)
	u.Set(noise)
	v.Set(noise)
	fmt.Println("drawn again:", lattice.Sum(expr.Equal(u, v)), "equal sites")
	rng.SetDraws(0)
	v.Set(noise)
	fmt.Println("rewound:", lattice.Sum(expr.Equal(u, v)), "equal sites")
	// Output:
	// drawn again: 0 equal sites
	// rewound: 256 equal sites
}

func ExampleField_FFT() {
	g := lattice.Must(lattice.New([]int{6}))
	u := lattice.Must(g.NewField(expr.Complex))
	u.Set(expr.MustParse("exp(2*pi*I * 2*x/6)", expr.Names{"x": g.Coordinate(0)}))
	if err := u.FFT(); err != nil {
		fmt.Println(err)
	}
	fmt.Printf("%.3f\n", lattice.SliceSum(expr.Abs(u), 0))
	// Output: [0.000 0.000 6.000 0.000 0.000 0.000]
}

func ExampleField_Image() {
	g := lattice.Must(lattice.New([]int{4, 5, 6}))
	u := lattice.Must(g.NewField(expr.Real))
	u.Set(g.Coordinate(0))
	picture := lattice.Must(u.Image(lattice.Across, 2, lattice.Across))
	fmt.Println(picture.Bounds().Size(), picture.At(0, 0), picture.At(0, 3))
	// Output: (6,4) {0 0 0 255} {255 255 255 255}
}

func ExampleParseFlags() {
	set := pflag.NewFlagSet("solver", pflag.ContinueOnError)
	n := set.Int("size", 8, "sites along an edge")
	flags := lattice.Must(lattice.ParseFlags(set, []string{"--size", "16", "--threads", "2", "--mpi", "2.1"}))
	g := lattice.Must(lattice.NewWith([]int{*n, *n}, flags.Options))
	fmt.Println(g.Extents(), g.Options().Threads, g.Options().Decomposition)
	// Output: [16 16] 2 2x1
}
