package arrayfile

import (
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkFile moves 128 MiB. The raw cases are the floor: the same pieces
// and hash on a plain file.
func BenchmarkFile(b *testing.B) {
	a := Array{Dims: []int{128, 256, 256}, Complex: true, Shape: "complex", Sites: "all"}
	fill := from(a, ramp[float64](a))
	path, raw := filepath.Join(b.TempDir(), "u.h5"), filepath.Join(b.TempDir(), "raw")
	rawPass := func(name string, flag int, move func(f *os.File, first int, data []float64) (int, error)) {
		f, err := os.OpenFile(name, flag, 0o666)
		must(b, err)
		data, sum := make([]float64, pieceBytes/8), newChecksum()
		for first := 0; first < 128; first += 64 {
			_, err := move(f, first, data)
			must(b, err)
			sum.add(bytesOf(data))
		}
		if flag != os.O_RDONLY {
			must(b, f.Sync())
		}
		must(b, f.Close())
	}
	rawSave := func() {
		rawPass(raw+".new", os.O_CREATE|os.O_WRONLY, func(f *os.File, first int, data []float64) (int, error) {
			fill(first, first+64, data)
			return f.Write(bytesOf(data))
		})
		must(b, os.Rename(raw+".new", raw))
	}
	rawSave()
	must(b, Save(path, a, fill))
	run := func(name string, body func()) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(128 << 20)
			for b.Loop() {
				body()
			}
		})
	}
	run("save", func() { must(b, Save(path, a, fill)) })
	run("raw-save", rawSave)
	run("load", func() { must(b, Load(path, "", a, ignore)) })
	run("load-float32", func() { must(b, Load(path, "", a, func(int, int, []float32) {})) })
	run("raw-load", func() {
		rawPass(raw, os.O_RDONLY, func(f *os.File, _ int, data []float64) (int, error) { return f.Read(bytesOf(data)) })
	})
}
