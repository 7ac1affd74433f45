package lattice_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

// Two particles on a spring, across the periodic edge.
func ExampleParticles() {
	box := lattice.Box{Hi: [3]float64{10, 10, 10}}
	p := must(lattice.NewParticles(box, [][3]float64{{0.5, 5, 5}, {9, 5, 5}}, nil, lattice.Options{}))
	defer p.Close()
	r, force := expr.NewSymbol("r", expr.Real), must(p.NewField(expr.Vector(3)))
	spring := expr.Scale(0.5, expr.Pow(expr.Sub(r, expr.Const(1)), 2))
	pairs := must(p.NewPairStencil(spring, r, lattice.PairOptions{Cutoff: 2}))

	var squares float64
	fmt.Println("energy", must(pairs.Measure(force)).Energy)
	p.Prepare(lattice.SumInto(&squares, expr.Dot(force, force))).Run()
	fmt.Printf("force %.3f\n", math.Sqrt(squares/2))
	// Output:
	// energy 0.125
	// force 0.500
}

func TestStatementsAgreeWithPlainLoops(t *testing.T) {
	x := make([][3]float64, 101)
	for i := range x {
		x[i] = [3]float64{float64(i%7) + 0.5, float64(i%5) + 0.25, float64(i) / 20}
	}
	for _, target := range simd.Supported() {
		p := must(lattice.NewParticles(lattice.Box{Hi: [3]float64{8, 8, 8}}, x, nil, lattice.Options{Target: target, Decomposition: comms.Cartesian{3, 1, 2}}))
		w, two, c := must(p.NewField(expr.Real)), must(p.NewField(expr.Vector(2))), expr.NewParam(0)
		w.Fill(func(i int, value []float64) { value[0] = float64(i) })
		var count, sum float64
		st := p.Prepare(
			lattice.SumInto(&count, expr.Const(1)),
			lattice.Assign(two, expr.VectorOf(expr.Div(w, expr.Component(p.Position(), 1)), expr.Neg(c))),
			lattice.Assign(p.Position(), expr.Scale(0.5, p.Position())),
			lattice.SumInto(&sum, expr.Sub(expr.Dot(two, two), expr.Sqrt(expr.Component(p.Position(), 0)))))
		for round, value := range []float64{2, -3} {
			c.Value = value
			st.Run()
			want, scale := 0.0, math.Ldexp(1, -round)
			for i := range x {
				want += math.Pow(float64(i)/(scale*x[i][1]), 2) + value*value - math.Sqrt(scale/2*x[i][0])
			}
			if count != 101 || math.Abs(sum/want-1) > 1e-14 {
				t.Errorf("%v: count %v and sum %v, want 101 and %v", target, count, sum, want)
			}
		}
		if n := testing.AllocsPerRun(10, st.Run); n != 0 {
			t.Errorf("%v: Run allocates %v times", target, n)
		}
		p.Close()
	}
}

// The values lie to one side of zero, so an empty slot or an empty rank would show.
func TestExtremesOverParticles(t *testing.T) {
	const n = 37
	for _, target := range simd.Supported() {
		p := diagonal(t, n, target)
		w := must(p.NewField(expr.Real))
		var got [4]float64
		st := p.Prepare(lattice.MinInto(&got[0], w), lattice.MaxInto(&got[1], w), lattice.MinInto(&got[2], expr.Neg(w)), lattice.MaxInto(&got[3], expr.Neg(w)))
		for first := range n {
			for _, least := range []float64{2, math.NaN()} {
				w.Fill(func(i int, value []float64) {
					if value[0] = float64(2 + (i+n-first)%n); i == first {
						value[0] = least
					}
				})
				st.Run()
				if want := [4]float64{least, least + n - 1, 1 - n - least, -least}; fmt.Sprint(got) != fmt.Sprint(want) {
					t.Fatalf("%v, with the least at %d: got %v, want %v", target, first, got, want)
				}
			}
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	box := lattice.Box{Hi: [3]float64{1, 1, 1}}
	p, q := must(lattice.NewParticles(box, nil, nil, lattice.Options{})), must(lattice.NewParticles(box, nil, nil, lattice.Options{}))
	defer p.Close()
	defer q.Close()
	r := expr.NewSymbol("r", expr.Real)
	for want, mistake := range map[string]func(){
		"not a field of these":    func() { p.Position().Set(q.Position()) },
		"use a real as":           func() { p.Position().Set(expr.Const(1)) },
		"depends on position":     func() { must(p.NewPairStencil(expr.Component(p.Position(), 0), r, lattice.PairOptions{Cutoff: 1})) },
		"cutoff 0":                func() { must(p.NewPairStencil(r, r, lattice.PairOptions{})) },
		"positive length":         func() { must(lattice.NewParticles(lattice.Box{}, nil, nil, lattice.Options{})) },
		"0 is not a finite":       func() { must(lattice.NewParticles(box, [][3]float64{{0, math.NaN(), 0}}, nil, lattice.Options{})) },
		"other than the position": func() { must(must(p.NewPairStencil(r, r, lattice.PairOptions{Cutoff: 1})).Measure(p.Position())) },
	} {
		if got := panicOf(mistake); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func panicOf(f func()) (text string) {
	defer func() { text = fmt.Sprint(recover()) }()
	f()
	return ""
}

func TestParseFlags(t *testing.T) {
	for args, want := range map[string]lattice.Flags{
		"--decomposition 2x2x1 --threads=3": {Options: lattice.Options{Threads: 3, Decomposition: comms.Cartesian{2, 2, 1}}},
		"--decomposition=1.4 --simd go":     {Options: lattice.Options{Target: simd.Go, Decomposition: comms.Cartesian{1, 4}}},
		"--decomposition --mpi 2.1.1.2":     {Options: lattice.Options{Decomposition: comms.Cartesian{2, 1, 1, 2}}, ShowLayout: true},
		"--mpi 2.2 --decomposition auto":    {},
	} {
		set := pflag.NewFlagSet("", pflag.ContinueOnError)
		if got, err := lattice.ParseFlags(set, strings.Fields(args)); err != nil || set.NArg() > 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v and %v", args, got, set.Args(), err)
		}
	}
}
