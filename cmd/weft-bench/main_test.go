package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func TestCasesPrintTheirMeasurements(t *testing.T) {
	for args, unit := range map[string]string{"fma": "GFlop/s", "bandwidth --grid 100.1001": "GB/s", "lj --grid 3.3.4": "M atom-steps/s",
		"axpy --grid 3.5": "GB/s", "su3 --grid 7": "GB/s", "laplacian --grid 1.5.6 --mpi 1.2.1": "Msites/s", "meson --grid 2.3.2.2": "Msites/s"} {
		var stdout, stderr bytes.Buffer
		status := command(t.Context(), strings.Fields(args+" --precision single --threads 1 --json"), &stdout, &stderr)
		var r struct {
			Case, Precision, Unit  string
			Grid                   []int
			Threads                int
			Seconds, Rate, Ceiling float64
		}
		if err := json.Unmarshal(stdout.Bytes(), &r); err != nil || status != 0 {
			t.Fatalf("%s: status %d, %v: %s%s", args, status, err, &stdout, &stderr)
		}
		if !strings.HasPrefix(args, r.Case) || r.Precision != "single" || r.Unit != unit || r.Grid == nil || r.Threads != 1 || !(min(r.Seconds, r.Rate, r.Ceiling) > 0) {
			t.Errorf("%s: %s", args, &stdout)
		}
	}
}

func TestWrongCalls(t *testing.T) {
	for args, want := range map[string]string{"nonsense": "unknown case", "lj fma": "stray", "lj --grid 4.4": "3 directions", "--grid 4": "name one",
		"fma --grid 4": "no grid", "su3 --mpi 2.2": "2 directions", "--precision half": "single or double"} {
		var stdout, stderr bytes.Buffer
		if status := command(t.Context(), strings.Fields(args), &stdout, &stderr); status != 2 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: status %d, %s", args, status, &stderr)
		}
	}
}
