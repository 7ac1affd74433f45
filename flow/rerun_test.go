package flow_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/flow"
)

func wantRun(t *testing.T, text string, options flow.Options, want string) {
	t.Helper()
	ran, err := runXML(t, text, options)
	must(t, err)
	if got := strings.Join(slices.Sorted(slices.Values(ran)), " "); got != want {
		t.Fatalf("ran %q, want %q", got, want)
	}
}

const everything = "config.10 config.20 eta.10 eta.20 heavy.10 heavy.20 light.10 light.20 pion.10 pion.20"

func TestARerunDoesOnlyWhatIsMissing(t *testing.T) {
	enter(t)
	text := edited(t, "<resultDb>results.db</resultDb>", "")
	wantRun(t, text, flow.Options{}, everything)
	wantRun(t, text, flow.Options{}, "")
	wantRun(t, text, flow.Options{Force: true}, "")
	must(t, os.Remove("out/eta.20"))
	write(t, "config.10", "ten") // a new date, but the same contents
	wantRun(t, text, flow.Options{}, "eta.20 heavy.20")
	wantQuery(t, flow.DefaultCatalogue, "SELECT count(*) FROM word", "4")

	// Names are relative, so the folder can move.
	moved := t.TempDir()
	must(t, os.CopyFS(moved, os.DirFS(".")))
	t.Chdir(moved)
	write(t, "config.30", "thirty")
	wantRun(t, strings.Replace(text, "<end>30", "<end>31", 1), flow.Options{}, "config.30 eta.30 heavy.30 light.30 pion.30")
}

func TestOtherResultsAreReplacedOnlyByForce(t *testing.T) {
	for _, c := range []struct {
		xml          string
		file         string
		want, forced string
	}{
		{edited(t, "<mass>0.5", "<mass>0.6"), "", "out/eta.10 exists and was made with other parameters", "eta.10 eta.20 heavy.10 heavy.20"},
		{edited(t, "<runId>toy", "<runId>boy"), "", "other parameters", everything},
		{toyXML, "config.20", "out/pion.20 exists and was made with other parameters or inputs", "config.20 light.20 pion.20"},
		{toyXML, "out/eta.10", "has changed since", "eta.10 heavy.10"},
		{edited(t, "results.db", "other.db"), "", "is not in the catalogue other.db", everything},
	} {
		enter(t)
		wantRun(t, toyXML, flow.Options{}, everything)
		if c.file != "" {
			write(t, c.file, "changed")
		}
		write(t, "toy.xml", c.xml)
		before := contents(t, ".")
		_, err := runFile("toy.xml", flow.Options{})
		if wantError(t, err, c.want, "--force"); !maps.Equal(before, contents(t, ".")) {
			t.Fatalf("%s: a refused run changed files", c.want)
		}
		wantRun(t, c.xml, flow.Options{Force: true}, c.forced)
		wantRun(t, c.xml, flow.Options{}, "")
	}
}

func TestTheLatticeIsPartOfAResult(t *testing.T) {
	t.Chdir(t.TempDir())
	w := once()
	w.Grid = []int{4, 4}
	w.Add("field", &Mix{OnGrid: true})
	w.Add("save", &Save{Input: "field", Output: "saved"})
	must(t, w.Run(t.Context(), flow.Options{}))
	w.Grid = []int{4, 8}
	wantError(t, w.Run(t.Context(), flow.Options{}), "other parameters")
}

// This is the state after a kill between a result's rename and its row.
func TestAnAnnouncedResultIsAdopted(t *testing.T) {
	enter(t)
	wantRun(t, toyXML, flow.Options{}, everything)
	want := contents(t, "out")
	query(t, "results.db", "INSERT INTO pending SELECT traj, filename, checksum, fingerprint FROM files; DELETE FROM files; DROP TABLE word")
	write(t, "out/.eta.10.weft-lock", "")
	must(t, os.Mkdir("out/.eta.10.weft-work", 0o777))
	wantRun(t, toyXML, flow.Options{}, "")
	wantQuery(t, "results.db", "SELECT (SELECT count(*) FROM word JOIN files USING (filename, checksum)) || ' ' || count(*) FROM pending", "4 0")
	if got := contents(t, "out"); !maps.Equal(got, want) {
		t.Errorf("left %v", got)
	}
}

func TestTwoRunsNeverWriteOneResult(t *testing.T) {
	t.Chdir(t.TempDir())
	first, second := once(), once()
	second.Add("b", &Mix{Output: "shared"})
	first.Add("a", writer("shared", func(path string) error {
		wantError(t, second.Run(t.Context(), flow.Options{Force: true}), "a running job is writing it")
		return os.WriteFile(path, []byte("first"), 0o666)
	}))
	must(t, first.Run(t.Context(), flow.Options{}))
	if got := contents(t, "shared.0")[""]; got != "first" {
		t.Errorf("the result is %q", got)
	}
}

func TestAFileThatAppearsDuringTheRunStays(t *testing.T) {
	t.Chdir(t.TempDir())
	w := once()
	w.Add("a", writer("result", func(path string) error {
		write(t, "result.0", "precious")
		return os.WriteFile(path, nil, 0o666)
	}))
	if wantError(t, w.Run(t.Context(), flow.Options{}), "not in the catalogue"); contents(t, "result.0")[""] != "precious" {
		t.Error("it was replaced")
	}
}

func TestAnInputThatChangesInUseIsAnError(t *testing.T) {
	enter(t)
	w := once()
	w.Scheduler, w.Trajectories = flow.AsListed, flow.Range{Start: 10, End: 11, Step: 1}
	w.Add("meddle", writer("meddled", func(path string) error {
		write(t, "config.10", "eleven")
		return os.WriteFile(path, nil, 0o666)
	}))
	w.Add("config", &Read{File: "config"})
	wantError(t, w.Run(t.Context(), flow.Options{}), "config.10 changed")
}

func TestAStoppedRunKeepsFinishedWork(t *testing.T) {
	t.Chdir(t.TempDir())
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	w := once()
	w.Trajectories.End = 2
	w.Add("a", writer("result", func(path string) error { stop(); return os.WriteFile(path, nil, 0o666) }))
	if err := w.Run(ctx, flow.Options{}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if ran, err := run(w, flow.Options{}); err != nil || !slices.Equal(ran, []string{"a.1"}) {
		t.Error(ran, err)
	}
}
