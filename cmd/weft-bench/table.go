package main

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-hpc/weft/bench"
	"github.com/weft-hpc/weft/comms"
)

const rowFormat = "%-16v %-12v %9v  %-9v %-6v %7v %9v %6v %7v %7v %5v  %v\n"

// digits returns a number to three significant digits, or to all those before the point.
func digits(x float64) string {
	if x == 0 {
		return "0"
	}
	return strconv.FormatFloat(x, 'f', max(0, 2-int(math.Floor(math.Log10(1.0005*x)))), 64)
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func timeOf(seconds float64) string {
	units := []string{"s", "ms", "µs", "ns"}
	for ; seconds < 0.9995 && len(units) > 1; units = units[1:] {
		seconds *= 1000
	}
	return digits(seconds) + " " + units[0]
}

// tableRow prints a result under its group's heading. Within the whole suite it leaves
// out a case and a grid that are those of the row before.
func tableRow(w io.Writer, r, previous *bench.Result) {
	if previous == nil && r.Group != bench.Ungrouped {
		fmt.Fprintln(w, processor())
	}
	name, grid, footprint := r.Case.String(), comms.Cartesian(r.Grid).String(), ""
	switch {
	case previous == nil || previous.Group != r.Group:
		if r.Group != bench.Ungrouped {
			fmt.Fprintf(w, "\n%v\n", r.Group)
		}
		fmt.Fprintf(w, rowFormat, "case", "grid", "footprint", "precision", "simd", "threads", "median", "spread", "rate", "ceiling", "share", "unit")
	case r.Group != bench.Ungrouped && previous.Case == r.Case && slices.Equal(previous.Grid, r.Grid):
		name, grid = "", ""
	}
	if r.Footprint > 0 {
		footprint = r.Footprint.String()
	}
	fmt.Fprintf(w, rowFormat, name, grid, footprint, r.Precision, r.SIMD, r.Threads,
		timeOf(r.Seconds), percent(r.Spread), digits(r.Rate), digits(r.Ceiling), percent(r.Share()), r.Unit)

	if r.Layout != "" {
		fmt.Fprintf(w, "  %s\n", r.Layout)
	}
	for _, e := range r.Exchanges {
		fmt.Fprintf(w, "  %-22s %4d ranks %9s %8.2f GB/s, from a rank at most %d messages and %d bytes\n", e.Strategy, e.Ranks, timeOf(e.Seconds), e.Rate, e.Messages, e.Bytes)
	}
	if r.Profile != nil {
		fmt.Fprintln(w, r.Profile)
	}
}

// printSummary ends the table of the whole suite.
func printSummary(w io.Writer, results []bench.Result) error {
	const row = "%-7v %-9v %8v %8v %8v %8v %14v %7v  %v\n"
	var b bytes.Buffer
	fmt.Fprintf(&b, "\nSummary, for threads: %d\n", results[0].Threads)
	fmt.Fprintf(&b, row, "", "", "fma", "cache", "memory", "wilson", "lj", "median", "least")
	fmt.Fprintf(&b, row, "simd", "precision", "GFlop/s", "GB/s", "GB/s", "GFlop/s", "M atom-steps/s", "share", "share")
	for _, s := range bench.Summarize(results) {
		fmt.Fprintf(&b, row, s.SIMD, s.Precision, digits(s.Peak), digits(s.Cache), digits(s.Memory), digits(s.Wilson), digits(s.LJ), percent(s.Share),
			fmt.Sprintf("%s in %v %v", percent(s.Worst.Share()), s.Worst.Case, comms.Cartesian(s.Worst.Grid)))
	}
	if gains := bench.Gains(results); gains != nil {
		var list []string
		for _, g := range gains {
			if list = append(list, fmt.Sprintf("%v %.2fx", g.Case, g.Factor)); g.To != gains[0].To {
				list[len(list)-1] += fmt.Sprintf(" (on %d)", g.To)
			}
		}
		fmt.Fprintf(&b, "Gain from %d to %d threads: %s\n", gains[0].From, gains[0].To, strings.Join(list, ", "))
	}
	_, err := b.WriteTo(w)
	return err
}
