package command

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/weft-hpc/weft/flow"
)

// printer writes a table or JSON Lines, and keeps its first error.
type printer struct {
	w    io.Writer
	json bool
	err  error

	nameWidth, typeWidth int
	headed               bool
}

// print writes the value as JSON, or else the text.
func (p *printer) print(value any, format string, args ...any) {
	switch {
	case p.err != nil:
	case !p.json:
		_, p.err = fmt.Fprintf(p.w, format, args...)
	case value != nil:
		p.err = json.NewEncoder(p.w).Encode(value)
	}
}

func (p *printer) fit(steps []flow.Step) {
	const widest = 48
	p.nameWidth, p.typeWidth = len("module"), len("type")
	for _, s := range steps {
		p.nameWidth = max(p.nameWidth, min(widest, len(plain(s.Module))))
		p.typeWidth = max(p.typeWidth, min(widest, len(s.Type)))
	}
}

// plain quotes a name that would break the line.
func plain(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(name)
	}
	return name
}

func size(bytes int64) string { return humanize.BytesN(uint64(bytes), 3) }

// row returns the columns that both tables start with.
func (p *printer) row(number any, name, kind string) string {
	return fmt.Sprintf("%6v  %-*s  %-*s", number, p.nameWidth, plain(name), p.typeWidth, kind)
}

func (p *printer) schedule(job *flow.Job) {
	p.print(nil, "%s  %9s\n", p.row("step", "module", "type"), "memory")
	for i, s := range job.Schedule() {
		p.print(struct {
			Number int `json:"step"`
			flow.Step
		}{i + 1, s}, "%s  %9s\n", p.row(i+1, s.Module, s.Type), size(s.Predicted))
	}
	p.print(nil, "Peak memory: %s in a process.\n", size(job.Peak()))
}

func (p *printer) checked(job *flow.Job, tally flow.Tally) {
	p.print(map[string]any{"summary": struct {
		Modules   int   `json:"modules"`
		Predicted int64 `json:"predicted_peak_bytes"`
		flow.Tally
	}{len(job.Schedule()), job.Peak(), tally}}, "No problems. Result files: %d, of which complete: %d.\n", tally.Results, tally.Complete)
}

func (p *printer) module(r flow.Report) error {
	if !p.headed {
		p.headed = true
		p.print(nil, "%s  %9s  %9s  %9s\n", p.row("traj", "module", "type"), "seconds", "predicted", "resident")
	}
	row := p.row(r.Trajectory, r.Module, r.Type)
	if r.Skipped {
		p.print(r, "%s  %9s\n", row, "skipped")
		return p.err
	}
	row += fmt.Sprintf("  %9.3f  %9s  %9s", r.Seconds, size(r.Predicted), size(r.Resident))
	for _, remark := range slices.Concat(r.Notes, r.Files) {
		row += "  " + plain(remark)
	}
	p.print(r, "%s\n", row)
	return p.err
}

func (p *printer) summary(s flow.Summary) {
	measured := ""
	if s.Measured > 0 {
		measured = fmt.Sprintf(", %s measured (%s before the first module)", size(s.Measured), size(s.Baseline))
	}
	p.print(map[string]flow.Summary{"summary": s}, "Done in %.2f s. Modules run: %d, skipped: %d. Result files written: %d.\nPeak memory in a process: %s predicted%s.\n",
		s.Seconds, s.Ran, s.Skipped, s.Written, size(s.Predicted), measured)
}
