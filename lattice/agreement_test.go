package lattice_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

var (
	// Other processors are tested under an emulator, which is slow.
	statements = flag.Int("statements", map[bool]int{true: 1500, false: 400}[runtime.GOARCH == "amd64"], "random statements to check against plain Go")
	firstSeed  = flag.Int("seed", 0, "seed of the first random statement")
)

func TestRandomStatementsAgreeWithPlainGo(t *testing.T) {
	runTrials(t, *statements, (*trial).anySize, (*trial).addLine)
}

// Each case is a statement of random lines on a random grid and machine. It runs
// twice, with new parameters and swapped fields in between.
func runTrials(t *testing.T, count int, size func(*trial) (volume int), addLine func(*trial)) {
	var tally sharpness
	if mpitest.Launched() { // every process runs the oracle
		count /= 10
	}
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := newTrial(t, seed, &tally, size)
			defer c.close()
			for range oneOf(c.Rand, 1, 1, 1, 2, 3, 4) {
				addLine(c)
			}
			st := c.grid.Prepare(c.lines...)
			c.runAndCheck(st)
			c.perturb()
			c.runAndCheck(st)
		})
	}
	// A bound that says nothing would let anything pass.
	t.Logf("%d of %d results had a sharp bound", tally.sharp, tally.all)
	if tally.all > 1e6 && tally.sharp < tally.all*9/10 {
		t.Error("too few results had a sharp bound")
	}
}

// sharpness counts the results, and those whose bound is within 1000 ulp.
type sharpness struct{ sharp, all int }

// trial is one random statement.
type trial struct {
	grower
	t      *testing.T
	tally  *sharpness
	depth  int
	root   func(wish) tree // grows a line's value
	lines  []lattice.Line
	oracle []func() // by line: updates the models, or checks a reduction
	texts  []string
}

func randomExtents(rng *rand.Rand, volume int) []int {
	extents := make([]int, 1+rng.IntN(5))
	even := rng.IntN(4) == 0
	for axis := range extents {
		typical := math.Pow(float64(volume), 1/float64(len(extents)-axis))
		n := oneOf(rng, 1, 2, 3, 4, 5, 7, 8, 13, 16, 1+rng.IntN(40))
		if typical > 8 && (volume > 2000 || rng.IntN(3) == 0) || float64(n) > 3*typical {
			n = int(typical * (0.5 + rng.Float64()))
		}
		if n = max(1, min(n, volume)); even {
			n += n % 2
		}
		extents[axis], volume = n, max(1, volume/n)
	}
	rng.Shuffle(len(extents), func(i, j int) { extents[i], extents[j] = extents[j], extents[i] })
	return extents
}

func randomRanks(rng *rand.Rand, dimensions int) comms.Cartesian {
	ranks := slices.Repeat(comms.Cartesian{1}, dimensions)
	for range oneOf(rng, 0, 0, 1, 1, 2, 3) {
		if axis, n := rng.IntN(dimensions), oneOf(rng, 2, 2, 3, 5); ranks.Size()*n <= 20 {
			ranks[axis] *= n
		}
	}
	return ranks
}

func newTrial(t *testing.T, seed int, tally *sharpness, size func(*trial) int) *trial {
	rng := rand.New(rand.NewPCG(uint64(seed), 0))
	c := &trial{grower: grower{Rand: rng}, t: t, tally: tally}
	c.root = c.grow
	options := lattice.Options{Target: simd.Supported()[seed%len(simd.Supported())], Threads: oneOf(rng, 1, 2, 3, 4, 7)}
	if seed%5 == 0 {
		options.Target, options.Emulate = simd.Targets()[seed/5%len(simd.Targets())], true
	}
	c.extents = randomExtents(rng, size(c))
	options.Decomposition = mpitest.Dealt(randomRanks(rng, len(c.extents)))
	c.grid = must(lattice.NewWith(c.extents, options))
	c.real.n = [indexKinds]int{2 + rng.IntN(2), oneOf(rng, 2, 4), 4, oneOf(rng, 2, 3, 3), 1 + rng.IntN(5)}
	c.precisions = oneOf(rng, []lattice.Precision{lattice.Double}, []lattice.Precision{lattice.Single}, []lattice.Precision{lattice.Single, lattice.Double})
	return c
}

func (c *trial) anySize() (volume int) {
	switch size := c.IntN(60); {
	case size == 0: // several tiles
		volume, c.longest, c.depth = 60000, 2, 1
	case size < 5: // several tasks
		volume, c.longest, c.depth = 6000, 4, 2
	case size < 12: // propagators
		volume, c.longest, c.depth = 40, 144, 2
	default:
		volume, c.longest, c.depth = oneOf(c.Rand, 8, 60, 200, 500), 16, 4
	}
	return volume
}

func (c *trial) close() {
	if c.t.Failed() {
		c.t.Logf("%v, emulated %v\n%s", c.grid, c.grid.Options().Emulate, strings.Join(c.texts, "\n"))
		for _, m := range c.models {
			c.t.Log(m)
		}
	}
	for _, m := range c.models {
		m.Free()
	}
	c.grid.Close()
}

// value returns a tree that the oracle can afford to evaluate everywhere.
func (c *trial) value(f form, sites lattice.Parity) tree {
	for depth := 1 + c.IntN(c.depth); ; depth-- {
		x := c.root(wish{f, depth, sites})
		if got := x.Tensor().Shape(); x.form != f || got != f.shape() {
			c.t.Fatalf("%s is a %v, want a %v", x.text, got, f.shape())
		}
		if depth == 0 || x.cost < 30 || x.cost*c.grid.Volume() < 400000 {
			return x
		}
	}
}

func (c *trial) addLine() {
	f, sites := c.anyForm(), oneOf(c.Rand, lattice.Both, lattice.Both, lattice.Both, lattice.Even, lattice.Odd)
	if len(c.models) > 0 && c.IntN(3) > 0 {
		f = oneOf(c.Rand, c.models...).form
	}
	if c.IntN(4) > 0 {
		c.addAssignment(f, sites)
	} else {
		c.addReduction(f, sites)
	}
}

func (c *trial) add(text string, line lattice.Line, oracle func()) {
	c.texts, c.lines, c.oracle = append(c.texts, text), append(c.lines, line), append(c.oracle, oracle)
}

func (c *trial) addAssignment(f form, sites lattice.Parity) {
	x := c.value(c.narrower(f), sites).widened(f)
	m := c.model(f, oneOf(c.Rand, lattice.Both, sites), sites != lattice.Both)
	c.add(fmt.Sprintf("%s on %v = %s", m.name, sites, x.text), lattice.Assign(m.On(sites), x), func() {
		// A pass that assigns a Double field computes in float64.
		values, u := slices.Clone(m.values), m.ulp()
		for number, p := range points(c.extents) {
			if !p.in(sites) {
				continue
			}
			for i, b := range x.at(u, p) {
				if u == singleUlp && complex128(complex64(b.z)) != b.z || b.r > 0 {
					b = u.round(b.z, b.r, 1)
				}
				values[number*f.len()+i] = b
			}
		}
		m.values = values
	})
}

func (c *trial) addReduction(f form, sites lattice.Parity) {
	kind, u := c.IntN(4), doubleUlp
	if slices.Contains(c.precisions, lattice.Single) {
		u = singleUlp
	}
	if kind >= 2 {
		f = c.real
	}
	x := c.value(f, sites)
	if sites != lattice.Both { // a half field is what confines a reduction
		half := c.model(f, sites, true).tree()
		x = x.zipped("add", expr.Add(x, half), half, ulp.add)
	}
	text, axis := fmt.Sprintf("%s on %v of %s", [...]string{"sum", "slice sum", "min", "max"}[kind], sites, x.text), c.IntN(len(c.extents))
	checkSum := func(got expr.Value, has func(point) bool) {
		var terms [][]ball
		for _, p := range points(c.extents) {
			if p.in(sites) && has(p) {
				terms = append(terms, x.at(u, p))
			}
		}
		for i, z := range f.numbers(got.Data) {
			want := doubleUlp.dot(len(terms), func(j int) (ball, ball) { return terms[j][i], exactly(1) })
			if !want.holds(z) {
				c.t.Fatalf("%s: number %d is %v, want %v", text, i, z, want)
			}
		}
	}
	switch kind {
	case 0:
		var total expr.Value
		c.add(text, lattice.SumInto(&total, x), func() { checkSum(total, func(point) bool { return true }) })
	case 1:
		var sums []expr.Value
		c.add(text, lattice.SliceSumInto(&sums, x, axis), func() {
			if len(sums) != c.extents[axis] {
				c.t.Fatalf("%d slices on axis %d", len(sums), axis)
			}
			for k := 0; k < len(sums); k += 1 + len(sums)/40 {
				checkSum(sums[k], func(p point) bool { return p[axis] == k })
			}
		})
	default:
		var got float64
		into, pick, none := lattice.MinInto, math.Min, math.Inf(1)
		if kind == 3 {
			into, pick, none = lattice.MaxInto, math.Max, math.Inf(-1)
		}
		c.add(text, into(&got, x), func() {
			want := exactly(none)
			for _, p := range points(c.extents) {
				if !p.in(sites) {
					continue
				}
				if b := x.at(u, p)[0]; want == exactly(none) {
					want = b
				} else {
					want = want.extreme(b, pick)
				}
			}
			if !want.holds(complex(got, 0)) {
				c.t.Fatalf("%s is %v, want %v", text, got, want)
			}
		})
	}
}

// runAndCheck compares every field, so also those that must not have changed.
// The models then take the fields' values, which keeps the next bounds tight.
func (c *trial) runAndCheck(st *lattice.Statement) {
	st.Run()
	for _, line := range c.oracle {
		line()
	}
	for _, m := range c.models {
		for i, z := range m.form.numbers(lattice.ToSlice[float64](m.Field)) {
			want := m.values[i]
			if !want.holds(z) {
				c.t.Fatalf("%s at site %d, number %d, is %v, want %v within %g", m.name, i/m.form.len(), i%m.form.len(), z, want.z, want.r)
			}
			if want.r != 0 {
				if c.tally.all++; want.r < 1000*float64(m.ulp())*(1+norm1(want.z)) {
					c.tally.sharp++
				}
			}
			if m.values[i] = (ball{z: z}); !m.values[i].known() {
				m.values[i] = unknownBall
			}
		}
	}
}

func (c *trial) perturb() {
	for _, change := range c.changes {
		change()
	}
	for i, m := range c.models {
		for _, other := range c.models[:i] {
			if m.form == other.form && m.Precision() == other.Precision() && m.Parity() == other.Parity() && c.coin() {
				m.Swap(other.Field)
				m.values, other.values = other.values, m.values
			}
		}
	}
}
