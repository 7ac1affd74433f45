package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/weft-hpc/weft/bench"
	"github.com/weft-hpc/weft/comms"
)

// format is a way to print results.
type format uint8

const (
	asTable format = iota
	asJSON
	asGo
)

func (f format) String() string { return [...]string{"table", "json", "go"}[f] }

// printer returns the function that prints each result in turn.
func (f format) printer(w io.Writer) func(*bench.Result) error {
	var previous *bench.Result
	return func(r *bench.Result) error {
		var b bytes.Buffer
		switch f {
		case asJSON:
			return json.NewEncoder(w).Encode(r)
		case asGo:
			goLines(&b, r, previous == nil)
		case asTable:
			tableRow(&b, r, previous)
		}
		previous = r
		_, err := b.WriteTo(w)
		return err
	}
}

func processor() string { return cmp.Or(strings.TrimSpace(cpuid.CPU.BrandName), runtime.GOARCH) }

// benchstat needs six samples for a confidence interval, and ten are usual.
const leastGoSamples, mostGoSamples = 6, 10

// goLines prints a result as go test -bench does. A line is the median of a batch of samples.
func goLines(w io.Writer, r *bench.Result, first bool) {
	if first {
		fmt.Fprintf(w, "goos: %s\ngoarch: %s\npkg: weft-bench\ncpu: %s\n", runtime.GOOS, runtime.GOARCH, processor())
	}
	name := strings.ToUpper(r.Case.String()[:1]) + r.Case.String()[1:]
	if len(r.Grid) > 0 {
		name += fmt.Sprint("/grid=", comms.Cartesian(r.Grid))
	}
	batches := r.Batches(mostGoSamples)
	for _, seconds := range batches {
		fmt.Fprintf(w, "Benchmark%s/precision=%v/simd=%s/threads=%d\t%d\t%.1f ns/op\t%.5g %s\n", name, r.Precision, r.SIMD, r.Threads,
			len(r.Samples)/len(batches), 1e9*seconds, r.Rate*r.Seconds/seconds, strings.ReplaceAll(r.Unit, " ", ""))
	}
}
