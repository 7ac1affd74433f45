package main

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress is the bar on a terminal. It is cosmetic, so its errors are dropped.
type progress struct {
	bar   *progressbar.ProgressBar // nil off a terminal
	shown bool
	next  time.Time
}

func newProgress(w io.Writer, steps int64) *progress {
	if file, ok := w.(*os.File); !ok || steps == 0 || !term.IsTerminal(int(file.Fd())) {
		return &progress{}
	}
	return &progress{bar: progressbar.NewOptions64(steps, progressbar.OptionSetWriter(w), progressbar.OptionShowCount(),
		progressbar.OptionSetPredictTime(true), progressbar.OptionClearOnFinish())}
}

// show is called as a step begins.
func (p *progress) show(step int64) {
	if now := time.Now(); now.After(p.next) {
		p.shown, p.next = true, now.Add(100*time.Millisecond)
		_ = p.bar.Set64(step - 1)
	}
}

// clear makes room for a line of output.
func (p *progress) clear() {
	if p.shown {
		p.shown = false
		_ = p.bar.Clear()
	}
}
