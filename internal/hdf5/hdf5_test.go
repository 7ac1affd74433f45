package hdf5

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const childVariable = "WEFT_TEST_OPEN"

func TestMain(m *testing.M) {
	if path := os.Getenv(childVariable); path != "" {
		_, err := Open(path)
		_, _ = os.Stdout.WriteString(err.Error())
		return
	}
	// Emulated processors have no libhdf5. Examples cannot skip themselves.
	if Load() != nil && runtime.GOARCH != "amd64" {
		_, _ = os.Stdout.WriteString("skipped: " + Load().Error() + "\n")
		return
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T) (*File, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.h5")
	f, err := Create(path)
	must(t, err)
	t.Cleanup(func() { must(t, f.Close()) })
	return f, path
}

func TestH5dumpReadsWhatWasWritten(t *testing.T) {
	if _, err := exec.LookPath("h5dump"); err != nil {
		t.Skip("h5dump is not installed")
	}
	f, path := create(t)
	must(t, f.NewGroup("/g"))
	d, err := f.NewDataset(Float32, []int{2, 3})
	must(t, err)
	must(t, f.Link(d, "/g/a"))
	must(t, f.Link(d, "/g/b"))
	must(t, Write(d, 1, [][3]float64{{4, 5, 6.5}}))
	must(t, Write(d, 0, []int32{1, 2, 3}))
	must(t, f.SetInts("/g", "version", 1, 7))
	must(t, f.SetStrings("/g/a", "unit", "nm"))
	must(t, f.SetStrings("/", "names", "x", ""))
	must(t, f.Flush())

	// The file is still open, so this also shows that it is not locked.
	out, err := exec.Command("h5dump", path).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	dump := strings.Join(strings.Fields(string(out)), " ")
	for _, want := range []string{
		"H5T_IEEE_F32LE", "(0,0): 1, 2, 3, (1,0): 4, 5, 6.5", `HARDLINK "/g/a"`,
		"(0): 1, 7", "STRSIZE H5T_VARIABLE", `SCALAR DATA { (0): "nm"`, `(0): "x", ""`,
	} {
		if !strings.Contains(dump, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
}

func TestChunkPastTheEndIsKeptAndRewrittenInPlace(t *testing.T) {
	f, path := create(t)
	d, err := f.NewGrowing(Int64, nil, []int{2})
	must(t, err)
	must(t, f.Link(d, "/n"))
	size := func() int64 {
		must(t, f.Flush())
		info, err := os.Stat(path)
		must(t, err)
		return info.Size()
	}
	var want []int64
	for row := 0; row < 600; row += 2 {
		must(t, WriteChunk(d, []int{row}, []int64{int64(row), -1}))
		before := size()
		want = append(want, int64(row), int64(row+1))
		must(t, WriteChunk(d, []int{row}, want[row:]))
		must(t, d.SetRows(row+2))
		if after := size(); after != before {
			t.Fatalf("row %d: the file went from %d to %d bytes", row, before, after)
		}
	}
	must(t, f.Close())

	f, err = Open(path)
	must(t, err)
	d, err = f.Dataset("/n")
	must(t, err)
	got := make([]int64, d.Shape()[0])
	must(t, Read(got, d, 0))
	must(t, f.Close())
	if !slices.Equal(got, want) {
		t.Errorf("read %v", got)
	}
}

func TestMistakesAreErrors(t *testing.T) {
	f, path := create(t)
	d, err := f.NewGrowing(Float64, []int{3}, []int{2, 3})
	must(t, err)
	must(t, d.SetRows(2))
	_, missing := f.Dataset("/nothing")
	for want, err := range map[string]error{
		"/nothing":             missing,
		"4 numbers":            Write(d, 0, make([]float64, 4)),
		"from row 2":           Read(make([]float64, 3), d, 2),
		"5 elements":           WriteChunk(d, []int{0, 0}, make([]float64, 5)),
		"[]int64":              WriteChunk(d, []int{0, 0}, make([]int64, 6)),
		"zero byte":            f.SetStrings("/", "a", "b\x00"),
		"/no/parent: libhdf5:": f.NewGroup("/no/parent"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	must(t, f.Close())
	if d.SetRows(3) == nil {
		t.Error("a closed dataset grew")
	}
	if _, err := Create(path); !errors.Is(err, fs.ErrExist) {
		t.Errorf("creating twice: %v", err)
	}
	if _, err := Create(filepath.Join(filepath.Dir(path), "no", "t.h5")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("creating in no directory: %v", err)
	}
}

func TestManyGoroutines(t *testing.T) {
	f, _ := create(t)
	var group sync.WaitGroup
	for g := range 8 {
		group.Go(func() {
			for i := range 50 {
				name := "/" + strconv.Itoa(g*50+i)
				if err := f.NewGroup(name); err != nil {
					t.Error(err)
				}
				if err := f.NewGroup(name); err == nil || !strings.Contains(err.Error(), "exists") {
					t.Errorf("making %s again: %v", name, err)
				}
			}
		})
	}
	group.Wait()
}

// failToOpen returns all that a new process prints when it opens a missing file.
func failToOpen(t *testing.T, env ...string) string {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		t.Skip("an emulated test cannot start itself")
	}
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(append(os.Environ(), childVariable+"="+filepath.Join(t.TempDir(), "missing")), env...)
	out, err := cmd.CombinedOutput()
	must(t, err)
	return string(out)
}

func TestLibraryPrintsNothing(t *testing.T) {
	if out := failToOpen(t); out != "no such file or directory" {
		t.Errorf("printed %q", out)
	}
}

func TestMissingLibraryNamesThePackage(t *testing.T) {
	for name, want := range map[string]string{
		filepath.Join(t.TempDir(), "libnone.so"): "libnone.so",
		"libm.so.6":                              "libm.so.6",
	} {
		out := failToOpen(t, libraryVariable+"="+name)
		if !strings.Contains(out, want) || !strings.Contains(out, "apt install libhdf5-dev") {
			t.Errorf("with %s: %s", name, out)
		}
	}
}
