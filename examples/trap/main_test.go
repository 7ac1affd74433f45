package main

import (
	"io"
	"math"
	"runtime"
	"testing"
)

func TestVirialTheoremHolds(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("an emulator takes too long for statistics")
	}
	balance, err := run(io.Discard, 20000)
	if err != nil {
		t.Fatal(err)
	}
	if e := balance.Uncertainty(); !(math.Abs(balance.Mean()-temperature) < 3.5*e && e < 0.03) {
		t.Errorf("got %v ± %v, want %v", balance.Mean(), e, temperature)
	}
}
