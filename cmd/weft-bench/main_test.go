package main

import (
	"bytes"
	"encoding/json"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/bench"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

func call(t *testing.T, args string, more ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = command(t.Context(), append(strings.Fields(args), more...), &out, &errs)
	return status, out.String(), errs.String()
}

func TestCasesPrintTheirMeasurements(t *testing.T) {
	for args, unit := range map[string]string{"fma": "GFlop/s", "bandwidth --grid 100.1001": "GB/s",
		"axpy --grid 3.5": "GB/s", "laplacian-mirror --grid 1.5.6 --mpi 1.2.1": "Msites/s"} {
		status, stdout, stderr := call(t, args+" --precision single --threads 1 --json --duration 0")
		var r struct {
			Case, Precision, SIMD, Unit string
			Grid                        []int
			Threads                     int
			Seconds, Rate, Ceiling      float64
			Spread                      *float64
		}
		if err := json.Unmarshal([]byte(stdout), &r); err != nil || status != 0 {
			t.Fatalf("%s: status %d, %v: %s%s", args, status, err, stdout, stderr)
		}
		if r.Case != strings.Fields(args)[0] || r.Precision != "single" || r.SIMD != simd.Best().String() || r.Unit != unit || r.Grid == nil ||
			r.Threads != 1 || !(min(r.Seconds, r.Rate, r.Ceiling) > 0) || r.Spread == nil {
			t.Errorf("%s: %s", args, stdout)
		}
	}
}

func TestGoFormat(t *testing.T) {
	status, stdout, stderr := call(t, "exp --grid 10.10 --threads 1 --format go --duration 0")
	lines := regexp.MustCompile(`(?m)^BenchmarkExp/grid=10x10/precision=\w+/simd=\w+/threads=1\t1\t(\S+) ns/op\t(\S+) Msites/s$`).FindAllStringSubmatch(stdout, -1)
	if status != 0 || !strings.HasPrefix(stdout, "goos: "+runtime.GOOS+"\ngoarch: "+runtime.GOARCH) || strings.Count(stdout, "\ncpu: ") != 1 || len(lines) != 2*6 {
		t.Fatal(status, stdout, stderr)
	}
	for _, line := range lines {
		ns, rate := lattice.Must(strconv.ParseFloat(line[1], 64)), lattice.Must(strconv.ParseFloat(line[2], 64))
		if math.Abs(1e-3*ns*rate-100) > 1 {
			t.Errorf("not 100 sites: %s", line[0])
		}
	}
}

func TestPlot(t *testing.T) {
	const args = "sum --grid 100 --precision double --duration 0 --plot"
	folder := t.TempDir()
	path := filepath.Join(folder, "sum.png")
	if status, _, stderr := call(t, args, path); status != 0 {
		t.Fatal(stderr)
	}
	if _, err := png.Decode(bytes.NewReader(lattice.Must(os.ReadFile(path)))); err != nil || len(lattice.Must(os.ReadDir(folder))) != 1 {
		t.Errorf("want the picture alone: %v", err)
	}
	if err := os.Mkdir(filepath.Join(folder, "folder.png"), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"missing/sum.png", "folder.png"} {
		if status, stdout, stderr := call(t, args, filepath.Join(folder, name)); status != 1 || stdout != "" || !strings.Contains(stderr, "cannot write") {
			t.Errorf("%s: status %d, %s%s", name, status, stdout, stderr)
		}
	}
}

func TestFlagsNarrowTheSuite(t *testing.T) {
	f := flags{machine: lattice.Flags{Options: lattice.Options{Target: simd.Go, Threads: 3}}, precisions: []bench.Precision{bench.Single},
		given: func(string) bool { return true }}
	jobs, err := f.plan("")
	if err != nil || len(jobs) == 0 || slices.ContainsFunc(jobs, func(j bench.Job) bool { return j.Target != simd.Go || j.Threads != 3 || j.Precision != bench.Single }) {
		t.Error(jobs, err)
	}
}

func TestTableAndSummary(t *testing.T) {
	var results []bench.Result
	var out bytes.Buffer
	row := asTable.printer(&out)
	add := func(g bench.Group, c bench.Case, size, threads int, rate float64) {
		r := bench.Result{Group: g, Case: c, Grid: []int{size}, Footprint: bench.Size(1024 * size), SIMD: "sse", Threads: threads,
			Seconds: 0.00125, Spread: 0.03, Rate: rate, Ceiling: 200, Unit: "GB/s"}
		if c.HasFlops() {
			r.Roofline = &bench.Roofline{}
		}
		if results = append(results, r); row(&r) != nil {
			t.Fatal("cannot print")
		}
	}
	add(bench.Limits, bench.FMA, 0, 1, 64)
	add(bench.Limits, bench.Bandwidth, 1, 1, 180)
	add(bench.Limits, bench.Bandwidth, 9, 1, 30)
	add(bench.Fields, bench.Axpy, 4, 1, 150)
	add(bench.QCD, bench.Wilson, 8, 1, 40)
	add(bench.QCD, bench.Wilson, 16, 1, 20)
	add(bench.Dynamics, bench.LJ, 20, 1, 7.5)
	add(bench.Scaling, bench.Wilson, 16, 2, 38)
	add(bench.Scaling, bench.Wilson, 16, 4, 70)
	add(bench.Others, bench.FFT, 16, 1, 1)
	if err := printSummary(&out, results); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"Fields case grid footprint precision simd threads median spread rate ceiling share unit axpy 4 4 KiB single sse 1 1.25 ms 3% 150 200 75% GB/s",
		"sse single 64.0 180 30.0 40.0 7.50 20% 10% in wilson 16",
		"Gain from 1 to 4 threads: wilson 3.50x",
	} {
		if !strings.Contains(strings.Join(strings.Fields(out.String()), " "), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}

func TestWrongCalls(t *testing.T) {
	for args, want := range map[string]string{
		"nonsense": "unknown case", "lj fma": "stray", "lj --grid 4.4": "3 directions", "--grid 4": "name one",
		"fma --grid 4": "no grid", "su3 --mpi 2.2": "2 directions", "--precision half": "single or double",
		"cg --grid 4.4.4.5": "even extents", "operations --grid 8.8": "4 directions", "mixed-cg --precision single": "leave out --precision",
		"--sweep": "name one", "fma --sweep": "no size", "exp --sweep --grid 4": "leave out --grid", "exp --sweep --mpi 2.2": "2 directions",
		"--format xml": "table or json or go", "--json --format go": "disagree", "race --format go": "takes none", "race --grid 4": "3 directions",
		"--plot a.pdf": ".png", "fma --plot a.png": "roofline", "--duration -1s": "negative",
	} {
		if status, stdout, stderr := call(t, args); status != 2 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d, %s", args, status, stderr)
		}
	}
}
