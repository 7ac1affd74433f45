package input

import (
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/md/datafile"
	"github.com/weft-hpc/weft/md/dump"
	"github.com/weft-hpc/weft/md/internal/formattest"
	"github.com/weft-hpc/weft/md/snapshot"
	"github.com/weft-hpc/weft/md/xyz"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

func TestUnderMPI(t *testing.T) {
	mpitest.Run(t, "TestSharesWriteAndReadOneFile", "TestAllGetOneError")
}

// onFirst returns w in process 0, and nil in the others.
func onFirst(w io.Writer) io.Writer {
	if process.Index() != 0 {
		return nil
	}
	return w
}

// unevenShare leaves process 0 of several without atoms, and without columns.
func unevenShare(s *snapshot.Snapshot) *snapshot.Snapshot {
	if process.Count() == 1 {
		return s
	}
	if process.Index() == 0 {
		empty := formattest.Part(s, 0, 0)
		empty.Image, empty.Velocity, empty.Force = nil, nil, nil
		return empty
	}
	bound := func(index int) int { return len(s.ID) * (index*index - 1) / (process.Count()*process.Count() - 1) }
	return formattest.Part(s, bound(process.Index()), bound(process.Index()+1))
}

// sharedFile gives all processes the path of a file with the content of process 0.
func sharedFile(t *testing.T, content string) string {
	return string(process.Gather([]byte(saved(t, content)))[0])
}

func TestSharesWriteAndReadOneFile(t *testing.T) {
	// More atoms than are written at once.
	gas := formattest.Gas(33_000)
	var dumped, data, frame strings.Builder
	must(t, dump.Write(onFirst(&dumped), unevenShare(gas)))
	if process.Index() == 0 {
		var want []byte
		for i, id := range gas.ID {
			want = fmt.Appendln(want, id, gas.Type[i], gas.Position[i], gas.Image[i], gas.Velocity[i], gas.Force[i])
		}
		if _, got, _ := strings.Cut(dumped.String(), "fz\n"); got != strings.NewReplacer("[", "", "]", "").Replace(string(want)) {
			t.Error("the rows of the dump are not those of a plain loop")
		}
	}

	gas = formattest.Gas(700)
	must(t, datafile.Write(onFirst(&data), unevenShare(gas)))
	must(t, xyz.Write(onFirst(&frame), unevenShare(gas)))
	for i, want := range []*snapshot.Snapshot{inDataFile(gas), gas} {
		got, err := Read(sharedFile(t, []string{data.String(), frame.String()}[i]), Auto, 0)
		must(t, err)
		all := process.Gather(got.ID)
		first := len(slices.Concat(all[:process.Index()]...))
		if !slices.Equal(slices.Concat(all...), gas.ID) || !reflect.DeepEqual(got, formattest.Part(want, first, first+len(got.ID))) {
			t.Errorf("file %d: the shares do not make up what was written", i)
		}
	}
}

func TestAllGetOneError(t *testing.T) {
	wantError := func(err error, want string) {
		t.Helper()
		for _, other := range process.Gather([]byte(fmt.Sprint(err))) {
			if string(other) != fmt.Sprint(err) || !strings.Contains(string(other), want) {
				t.Errorf("got the errors %v and %s, want %s", err, other, want)
			}
		}
	}
	r, closed := io.Pipe()
	must(t, r.Close())
	for _, write := range []writer{datafile.Write, dump.Write, xyz.Write} {
		gas := formattest.Gas(40)
		wantError(write(onFirst(closed), unevenShare(gas)), io.ErrClosedPipe.Error())
		gas.Position[1][0], gas.Type[39] = math.NaN(), 4
		wantError(write(nil, unevenShare(gas)), "the position of atom 5 is not finite")
		if process.Count() > 1 {
			wantError(write(nil, formattest.Gas(1)), "id 2 follows 2")
		}
	}
	_, err := Read(sharedFile(t, "4\nLattice=\"9 9 9\" Properties=id:I:1:pos:R:3\n1 0 0 0\n1 1 0 0\n5 2 0 0\n5 3 0 0\n"), Auto, 0)
	wantError(err, "f:4: atom id 1 is already on line 3")
}
