package datafile

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/md/internal/formattest"
)

// wantSharesAgree checks that the shares add up to what one reader gets, be it
// a snapshot or an error, and returns their sizes.
func wantSharesAgree(t *testing.T, text string, shares int) (sizes []int) {
	t.Helper()
	whole, wantErr := Decode(strings.NewReader(text), "f")
	var errs []string
	first := 0
	for share := range shares {
		got, err := readShare(strings.NewReader(text), "f", share, shares)
		if err != nil {
			errs = append(errs, err.Error())
		}
		if err != nil || wantErr != nil {
			continue
		}
		end := first + len(got.ID)
		if !reflect.DeepEqual(got, formattest.Part(whole, first, end)) {
			t.Errorf("share %d of %d is not atoms %d to %d of the file", share, shares, first, end)
		}
		first, sizes = end, append(sizes, len(got.ID))
	}
	if wantErr != nil && !slices.Contains(errs, wantErr.Error()) || wantErr == nil && first != len(whole.ID) {
		t.Errorf("%d shares gave %d atoms and errors %q; one gave error %v", shares, first, errs, wantErr)
	}
	return sizes
}

func withIDs(atomIDs, velocityIDs []int64) string {
	var b strings.Builder
	fmt.Fprintf(&b, "title\n%d atoms\n1 atom types\n0 1 xlo xhi\n0 1 ylo yhi\n0 1 zlo zhi\nAtoms\n", len(atomIDs))
	for _, id := range atomIDs {
		fmt.Fprintln(&b, id, 1, id, 0, 0)
	}
	fmt.Fprintln(&b, "Velocities")
	for _, id := range velocityIDs {
		fmt.Fprintln(&b, id, 0, id, 0)
	}
	return b.String()
}

func TestSharesAreEven(t *testing.T) {
	const n, shares = 50_000, 5
	sparse, striped := make([]int64, n), make([]int64, n)
	for i := range int64(n) {
		sparse[i], striped[i] = 1+i*i*i, 1+i%3*n+i
	}
	shuffled := slices.Clone(sparse)
	rand.New(rand.NewPCG(1, 2)).Shuffle(n, reflect.Swapper(shuffled))
	for _, text := range []string{withIDs(sparse, shuffled), withIDs(shuffled, sparse), withIDs(striped, striped)} {
		if sizes := wantSharesAgree(t, text, shares); slices.Max(sizes) > n/shares*11/10 {
			t.Errorf("the shares have sizes %v", sizes)
		}
	}
}

func TestSharesFindBadIDs(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var ids [2][]int64
		for k := range ids {
			for _, i := range rng.Perm(30) {
				ids[k] = append(ids[k], int64(2*i+2))
			}
			if k == 1 && rng.IntN(2) == 0 {
				copy(ids[1], ids[0])
			}
			id := 1 + rng.Int64N(62)
			for range rng.IntN(4) {
				ids[k][rng.IntN(30)] = id
			}
		}
		wantSharesAgree(t, withIDs(ids[0], ids[1]), 2+rng.IntN(4))
	}
}

func TestMemoryFollowsTheShare(t *testing.T) {
	const n, shares, bytesPerAtom = 100_000, 20, 72
	r := bytes.NewReader(gas(t, n))
	size, _ := allocatedBy(func() {
		if _, err := readShare(r, "f", 3, shares); err != nil {
			t.Fatal(err)
		}
	})
	if size > n/shares*bytesPerAtom*2+1<<20 {
		t.Errorf("took %d bytes for a share of %d", size, n/shares*bytesPerAtom)
	}
}

func TestReadShareRefuses(t *testing.T) {
	for _, c := range [][2]int{{-1, 2}, {2, 2}, {0, 0}} {
		if _, err := ReadShare("testdata/mixture.data", c[0], c[1]); err == nil || !strings.Contains(err.Error(), "no share") {
			t.Errorf("share %d of %d: got error %v", c[0], c[1], err)
		}
	}
	if runtime.GOOS == "windows" {
		return
	}
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	_ = w.Close()
	if _, err := ReadShare(fmt.Sprint("/dev/fd/", r.Fd()), 0, 2); err == nil || !strings.Contains(err.Error(), "read twice") {
		t.Errorf("a pipe: got error %v", err)
	}
}
