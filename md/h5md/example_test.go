package h5md_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weft-hpc/weft/md/h5md"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func ExampleResume() {
	dir, err := os.MkdirTemp("", "h5md")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "md.h5md")

	header := h5md.Header{Run: "melt", ID: []int64{1}, Position: true}
	write := func(w *h5md.Writer, step int64) {
		check(w.WriteFrame(func(f *h5md.Frame) { f.Step, f.Edges = step, [3]float64{5, 5, 5} }))
	}
	w, err := h5md.Create(path, header, false)
	check(err)
	write(w, 0)
	mark, err := w.Sync() // goes into the checkpoint
	check(err)
	write(w, 100)
	write(w, 200)
	check(w.Close())

	w, err = h5md.Resume(path, header, mark)
	check(err)
	write(w, 100)
	check(w.Close())

	last, err := h5md.Read(path, -1, 0, 1)
	check(err)
	fmt.Println(mark.Frames, last.Step)
	// Output: 1 100
}

func Example() {
	dir, err := os.MkdirTemp("", "h5md")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "md.h5md")

	header := h5md.Header{ID: []int64{1, 2}, Mass: []float64{1}, Position: true}
	header.Columns = []h5md.Series{{Name: "kinetic", Quantity: h5md.Energy}}
	w, err := h5md.Create(path, header, false)
	check(err)
	for step := range int64(3) {
		time := 0.005 * float64(step)
		check(w.WriteFrame(func(f *h5md.Frame) {
			f.Step, f.Time, f.Edges = step, time, [3]float64{5, 5, 5}
			f.Position[0] = [3]float64{1, 1, 1}
			f.Position[1] = [3]float64{2 + time, 1, 1}
		}))
		check(w.WriteThermo(step, time, []float64{0.25}))
	}
	check(w.Close())

	_, err = h5md.Create(path, header, false)
	fmt.Println("protected:", errors.Is(err, fs.ErrExist))
	// Output: protected: true
}
