package input

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft-hpc/weft/md/internal/formattest"
)

func BenchmarkMillionAtoms(b *testing.B) {
	gas := formattest.Gas(1_000_000)
	gas.Force = nil
	for _, name := range slices.Sorted(maps.Keys(writers)) {
		path := filepath.Join(b.TempDir(), name)
		write := func(tb testing.TB) {
			file, err := os.Create(path)
			must(tb, err)
			must(tb, errors.Join(writers[name](file, gas), file.Close()))
		}
		b.Run("write "+name, func(b *testing.B) {
			for b.Loop() {
				write(b)
			}
		})
		if name == "dump" {
			continue
		}
		b.Run("read "+name, func(b *testing.B) {
			write(b)
			for b.Loop() {
				_, err := Read(path, Auto, 0)
				must(b, err)
			}
		})
	}
}
