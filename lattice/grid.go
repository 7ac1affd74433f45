package lattice

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice/internal/mesh"
)

// MaxVolume bounds the sites of a grid.
const MaxVolume = 1 << 36

// Grid is a Cartesian lattice of sites, on which fields live.
type Grid struct {
	mesh        *mesh.Mesh
	options     Options
	coordinates []*expr.Symbol
	profiler    *profiler
	closed      bool
}

// New returns a grid with the given extents, one to five of them, that uses all
// of the machine. A site's coordinates run from 0 to the extent less one.
func New(extents []int) (*Grid, error) { return NewWith(extents, Options{}) }

// NewWith is New with a choice of instruction set, threads and ranks.
func NewWith(extents []int, options Options) (*Grid, error) {
	if len(extents) < 1 || len(extents) > expr.MaxDimensions {
		return nil, fmt.Errorf("a grid has 1 to %d directions, not %d", expr.MaxDimensions, len(extents))
	}
	volume, edges := 1.0, make([]float64, len(extents))
	for axis, n := range extents {
		if edges[axis], volume = float64(n), volume*float64(n); n < 1 || volume > MaxVolume {
			return nil, fmt.Errorf("the extents %v must be positive, and make at most %d sites", extents, MaxVolume)
		}
	}
	options, err := options.resolve(edges, 1)
	if err != nil {
		return nil, err
	}
	g := &Grid{options: options}
	if g.mesh, err = mesh.New(extents, options.Decomposition, options.Threads, options.Target, options.compiler()); err != nil {
		return nil, err
	}
	if g.profiler, err = newProfiler(g.mesh.World(), options); err != nil {
		return nil, err
	}
	g.mesh.Clocks = g.profiler.clocks
	for axis := range extents {
		g.coordinates = append(g.coordinates, g.symbol(fmt.Sprint("coordinate ", axis), expr.Real, mesh.Coordinate(axis)))
	}
	runtime.AddCleanup(g, (*mesh.Mesh).Close, g.mesh)
	return g, nil
}

// Must returns value, or panics if there is an error. It suits short programs:
//
//	u := lattice.Must(g.NewField(expr.Real))
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Close ends the grid's threads and frees its scratch memory; its fields may then
// only be freed. A grid that is dropped is closed by the garbage collector.
func (g *Grid) Close() {
	g.closed = true
	g.mesh.Close()
}

func (g *Grid) mustBeOpen() {
	if g.closed {
		panic(UsageError("the grid is closed"))
	}
}

// Extents returns the number of sites in each direction.
func (g *Grid) Extents() []int { return slices.Clone(g.mesh.Extents) }

// Dimensions returns the number of directions.
func (g *Grid) Dimensions() int { return len(g.mesh.Extents) }

// Volume returns the number of sites.
func (g *Grid) Volume() int { return g.mesh.Volume() }

// Options returns the options in force, with the defaults filled in.
func (g *Grid) Options() Options { return g.options }

// String describes the layout: the ranks, the threads, and how a rank's volume
// is dealt to the lanes of a vector.
func (g *Grid) String() string {
	m := g.mesh
	local := slices.Clone(m.Extents)
	for axis, n := range m.Ranks {
		local[axis] = (local[axis] + n - 1) / n
	}
	return fmt.Sprintf("grid %v, ranks %v, local volume %v, %v lanes %v, threads %d",
		comms.Cartesian(m.Extents), m.Ranks, comms.Cartesian(local), g.options.Target, comms.Cartesian(m.Split), g.options.Threads)
}

// Coordinate returns the real expression that is each site's coordinate on an
// axis. Shifted, it wraps around.
func (g *Grid) Coordinate(axis int) expr.Tensor { return g.coordinates[g.mustHave(axis)].Tensor() }

func (g *Grid) mustHave(axis int) int {
	if axis < 0 || axis >= g.Dimensions() {
		panic(UsageError(fmt.Sprintf("a grid of %d directions has no axis %d", g.Dimensions(), axis)))
	}
	return axis
}

// gridSource ties a symbol to its grid.
type gridSource struct {
	grid    *Grid
	operand mesh.Operand
}

func (s gridSource) Dimensions() int { return s.grid.Dimensions() }
func (s gridSource) domain() domain  { return s.grid }

func (g *Grid) symbol(name string, shape expr.Shape, operand mesh.Operand) *expr.Symbol {
	return expr.NewSourceSymbol(name, shape, gridSource{g, operand})
}

func (g *Grid) operand(s *expr.Symbol) mesh.Operand {
	source, ok := s.Source().(gridSource)
	if !ok || source.grid != g {
		panic(UsageError(fmt.Sprintf("%v does not belong to this grid, %v: the fields of a statement must all come from one Grid", s, comms.Cartesian(g.mesh.Extents))))
	}
	return source.operand
}
