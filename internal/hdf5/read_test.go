package hdf5

import (
	"errors"
	"slices"
	"testing"
)

func TestReadingFindsWhatWasWritten(t *testing.T) {
	f, path := create(t)
	must(t, f.NewGroup("/g"))
	d, err := f.NewDataset(ComplexOf[float32](), []int{2})
	must(t, err)
	must(t, f.Link(d, "/g/a"))
	must(t, f.Link(d, "/z"))
	must(t, WriteComplex(d, 0, []float32{1, 2, 3, 4}))
	must(t, f.SetInts("/z", "one", 7))
	must(t, f.SetInts("/z", "two", 7, 8))
	must(t, f.SetStrings("/z", "unit", "Å"))
	must(t, f.Close())

	f, err = Open(path)
	must(t, err)
	defer func() { must(t, f.Close()) }()
	entries, err := f.Entries()
	must(t, err)
	if want := []Entry{{"/g", OtherEntry}, {"/g/a", DatasetEntry}, {"/z", AliasEntry}}; !slices.Equal(entries, want) {
		t.Errorf("entries %v, want %v", entries, want)
	}
	d, err = f.Dataset("/g/a")
	must(t, err)
	if n, err := d.Number(); err != nil || n != (Number{Complex: true, Size: 4}) {
		t.Errorf("number %+v, %v", n, err)
	}
	last := make([]float64, 2)
	must(t, ReadComplex(last, d, 1))
	if !slices.Equal(last, []float64{3, 4}) {
		t.Errorf("read %v", last)
	}
	if ReadComplex(make([]float64, 3), d, 0) == nil {
		t.Error("read half a complex number")
	}
	if n, err := d.Int("one"); err != nil || n != 7 {
		t.Errorf("integer %d, %v", n, err)
	}
	if s, err := d.Text("unit"); err != nil || s != "Å" {
		t.Errorf("text %q, %v", s, err)
	}
	for _, name := range []string{"two", "unit", "none"} {
		if _, err := d.Int(name); err == nil || errors.Is(err, ErrNoAttribute) != (name == "none") {
			t.Errorf("%s as an integer: %v", name, err)
		}
	}
}
