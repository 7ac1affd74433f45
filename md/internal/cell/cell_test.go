package cell_test

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/weft-hpc/weft/md/internal/cell"
	"github.com/weft-hpc/weft/md/internal/formattest"
	"github.com/weft-hpc/weft/md/snapshot"
)

func turned(s *snapshot.Snapshot, rotation r3.Rotation) (edges [3][3]float64) {
	turn := func(v, about [3]float64) [3]float64 {
		p := rotation.Rotate(r3.Vec{X: v[0] - about[0], Y: v[1] - about[1], Z: v[2] - about[2]})
		return [3]float64{p.X + about[0], p.Y + about[1], p.Z + about[2]}
	}
	var zero [3]float64
	for i := range s.ID {
		s.Position[i], s.Velocity[i], s.Force[i] = turn(s.Position[i], s.Lo), turn(s.Velocity[i], zero), turn(s.Force[i], zero)
	}
	for axis, edge := range cell.Edges(s) {
		edges[axis] = turn(edge, zero)
	}
	return edges
}

func TestPlaceUndoesAnyRotation(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 200 {
		want, got := formattest.Gas(5), formattest.Gas(5)
		if trial%2 == 0 {
			want.Tilt, got.Tilt = [3]float64{}, [3]float64{}
		}
		edges := turned(got, r3.NewRotation(7*rng.Float64(), r3.Vec{X: rng.NormFloat64(), Y: rng.NormFloat64(), Z: rng.NormFloat64()}))
		err := cell.Place(got, got.Lo, edges)
		if err != nil || !formattest.Near(got, want, 1e-13) || trial%2 == 0 && got.Tilt != want.Tilt {
			t.Fatalf("got %+v, %v\nwant %+v", got, err, want)
		}
	}
}

func TestPlaceDoesNotMirrorALeftHandedBox(t *testing.T) {
	want, got := formattest.Gas(5), formattest.Gas(5)
	origin, edges := got.Lo, cell.Edges(got)
	for c, component := range edges[2] {
		origin[c], edges[2][c] = origin[c]+component, -component
	}
	for i := range got.Image {
		got.Image[i][2] *= -1
	}
	if err := cell.Place(got, origin, edges); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestPlaceKeepsAFlatSystemInItsPlane(t *testing.T) {
	got := &snapshot.Snapshot{Flat: true, Position: [][3]float64{{1, 2, 0}}}
	want := &snapshot.Snapshot{Flat: true, Position: [][3]float64{{2, 1, 0}}, Lo: [3]float64{2: -0.5}, Hi: [3]float64{4, 3, 0.5}}
	if err := cell.Place(got, [3]float64{2: -0.5}, [3][3]float64{{1: 4}, {0: 3}, {2: 1}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}
