package hdf5

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestAPlainFileGivesBackItsArrays(t *testing.T) {
	path, values := filepath.Join(t.TempDir(), "t.h5"), []complex128{1, 2i, 3 - 4i, 0, -5, 6}
	f, err := CreatePlain(path)
	must(t, err)
	must(t, WriteArray(f, "/z", []int{2, 3}, values))
	must(t, SetArray(f, "/z", "sizes", uint64(1<<40), 7))
	must(t, f.SetFloat("/z", "mean", 0.25))
	must(t, f.SetFixedString("/z", "name", "Gamma5"))
	if WriteArray(f, "/short", []int{7}, values) == nil || f.SetFixedString("/z", "empty", "") == nil {
		t.Error("too few values or an empty string is accepted")
	}
	must(t, f.Close())

	f, err = Open(path)
	must(t, err)
	defer func() { must(t, f.Close()) }()
	z, _ := ReadArray[complex128](f, "/z")
	sizes, _ := f.Numbers("/z", "sizes")
	mean, _ := f.Numbers("/z", "mean")
	name, _ := f.Strings("/z", "name")
	if !slices.Equal(z, values) || !slices.Equal(append(sizes, mean...), []float64{1 << 40, 7, 0.25}) || !slices.Equal(name, []string{"Gamma5"}) {
		t.Errorf("read %v with %v, %v and %q", z, sizes, mean, name)
	}
}
