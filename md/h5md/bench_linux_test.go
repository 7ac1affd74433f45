package h5md

import (
	"fmt"
	"os"
	"syscall"
	"testing"
)

// measure reports the process's CPU time, since the work is in the background.
func measure(b *testing.B, step func()) {
	cpu := func() int64 {
		var usage syscall.Rusage
		must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	start := cpu()
	for b.Loop() {
		step()
	}
	b.ReportMetric(float64(cpu()-start)/float64(b.N), "cpu-ns/op")
}

// BenchmarkFrame writes positions and images, beside a plain write of as many
// bytes.
func BenchmarkFrame(b *testing.B) {
	for _, atoms := range []int{4, 32_000, 4_000_000} {
		for _, bits := range []int{64, 32} {
			b.Run(fmt.Sprintf("%d/float%d/h5md", atoms, bits), func(b *testing.B) {
				w, err := Create(tempPath(b), Header{ID: header(atoms).ID, Position: true, Single: bits == 32}, false)
				must(b, err)
				must(b, w.WriteFrame(fill(0)))
				nothing := func(*Frame) {}
				must(b, w.WriteFrame(nothing))
				measure(b, func() {
					if err := w.WriteFrame(nothing); err != nil {
						b.Fatal(err)
					}
				})
				must(b, w.Close())
			})
			b.Run(fmt.Sprintf("%d/float%d/raw", atoms, bits), func(b *testing.B) {
				f, err := os.Create(tempPath(b))
				must(b, err)
				data := make([]byte, atoms*3*(bits/8+4))
				for i := range data {
					data[i] = byte(i)
				}
				measure(b, func() {
					if _, err := f.Write(data); err != nil {
						b.Fatal(err)
					}
				})
				must(b, f.Close())
			})
		}
	}
}

func BenchmarkThermo(b *testing.B) {
	w, err := Create(tempPath(b), header(1), false)
	must(b, err)
	row := thermo(0)
	measure(b, func() {
		if err := w.WriteThermo(row.step, row.time, row.values); err != nil {
			b.Fatal(err)
		}
	})
	must(b, w.Close())
}
