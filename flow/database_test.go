package flow_test

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minio/highwayhash"

	"github.com/weft-hpc/weft/flow"
)

var oddNames = []string{`"]; x -> y //`, `back\N\`, "two\nlines", "π⁺ 介子", "'); DROP TABLE modules; --", "<b>&amp;</b>", " padded "}

func oddWorkflow() *flow.Workflow {
	w := once()
	w.RunID, w.Grid, w.Databases.Application = "it's", []int{4, 6}, "a?b#%20.db"
	for i, name := range oddNames {
		w.Add(name, &Mix{Inputs: oddNames[:i], Mass: 1 / float64(i+3), Bytes: 1 << 19, OnGrid: true, Output: "out/" + fmt.Sprint(i)})
	}
	return w
}

func TestTheApplicationDatabaseAloneRebuildsTheRun(t *testing.T) {
	t.Chdir(t.TempDir())
	w := oddWorkflow()
	must(t, w.Run(t.Context(), flow.Options{}))
	want, saved := contents(t, "out"), contents(t, w.Databases.Application)[""]
	t.Chdir(t.TempDir())
	write(t, "renamed", saved)
	_, err := runFile("renamed", flow.Options{})
	if must(t, err); !maps.Equal(contents(t, "out"), want) || contents(t, "renamed")[""] != saved {
		t.Fatal("the results or the database differ")
	}
	if ran, err := run(w, flow.Options{}); err != nil || ran != nil {
		t.Errorf("the original would redo %v: %v", ran, err)
	}
	names := strings.Join(oddNames, "|")
	wantQuery(t, "renamed", "SELECT group_concat(name, '|') FROM vModules WHERE type = 'MToy::Mix'", names)
	wantQuery(t, "renamed", "SELECT group_concat(module, '|') FROM vSchedule", names)
	wantQuery(t, "renamed", "SELECT sum(sizeMB) FROM vObjects WHERE storageType = 'standard'", "14")
	wantQuery(t, flow.DefaultCatalogue, "SELECT group_concat(module, '|') FROM word", names)
}

func TestOddNamesStayTextInGraphviz(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip("Graphviz is not installed")
	}
	t.Chdir(t.TempDir())
	w := oddWorkflow()
	w.GraphFile = "graph.dot"
	job, err := w.Plan(t.Context(), flow.Options{})
	must(t, err)
	defer job.Close()
	_, err = job.Check(t.Context())
	must(t, err)
	picture, err := exec.Command("dot", "-Tsvg", "graph.dot").Output()
	must(t, err)
	var svg struct {
		Shapes []struct {
			Lines []string `xml:"text"`
		} `xml:"g>g"`
	}
	must(t, xml.NewDecoder(bytes.NewReader(picture)).Decode(&svg))
	var got []string
	for _, s := range svg.Shapes {
		if n := len(s.Lines); n > 2 {
			got = append(got, strings.Join(s.Lines[:n-2], "\n"))
		}
	}
	if n := len(oddNames); !slices.Equal(got, oddNames) || len(svg.Shapes) != n+n*(n-1)/2 {
		t.Errorf("%d shapes show %q", len(svg.Shapes), got)
	}
	write(t, "graph.dot", "a thesis")
	_, err = job.Check(t.Context())
	wantError(t, err, "is not a graph")
}

func TestTheCatalogueDescribesEachFile(t *testing.T) {
	enter(t)
	wantRun(t, toyXML, flow.Options{}, everything)
	sum := highwayhash.Sum128([]byte(contents(t, "out/eta.20")[""]), []byte("Weft result file checksum key v1"))
	wantQuery(t, "results.db", "SELECT group_concat(name) FROM pragma_table_info('word')", "traj,filename,module,bytes,checksum")
	wantQuery(t, "results.db", "SELECT concat_ws(' ', traj, runId, module, type, size, checksum) FROM files WHERE filename LIKE 'out_eta.20'",
		fmt.Sprintf("20 toy eta MToy::Save 64 %x", sum))

	// A file that changes its table leaves the old one.
	w := once()
	w.Trajectories, w.Databases.Result = flow.Range{Start: 20, End: 21, Step: 1}, "results.db"
	w.Add("other", &custom{func(p *flow.Plan) (flow.Task, error) {
		f := p.Writes(numbered("out/eta"), `a "table"`, flow.Number("select", 1.5))
		return func(_ context.Context, r *flow.Run) error { return os.WriteFile(r.Path(f), nil, 0o666) }, nil
	}})
	must(t, w.Run(t.Context(), flow.Options{Force: true}))
	wantQuery(t, "results.db", `SELECT "select" + (SELECT count(*) FROM word) FROM "a ""table"""`, "4.5")
}

func TestAnotherRunsDescriptionIsSetAside(t *testing.T) {
	enter(t)
	var notices []string
	options := flow.Options{Notice: func(text string) { notices = append(notices, text) }}
	for _, text := range []string{toyXML, toyXML, edited(t, "<end>30", "<end>20")} {
		_, err := runXML(t, text, options)
		must(t, err)
	}
	wantQuery(t, "app.db", "SELECT value FROM global WHERE name = 'trajCounter/end'", "20")
	wantQuery(t, "app.db.1", "SELECT value FROM global WHERE name = 'trajCounter/end'", "30")
	if len(notices) != 1 || !strings.Contains(notices[0], "app.db.1") {
		t.Error(notices)
	}
}

func TestForeignAndNewerDatabasesStayAsTheyAre(t *testing.T) {
	for _, name := range []string{"app.db", "results.db"} {
		enter(t)
		wantRun(t, toyXML, flow.Options{}, everything)
		refused := func(want string) {
			before := contents(t, ".")
			_, err := runFile("toy.xml", flow.Options{Force: true})
			if wantError(t, err, name, want); !maps.Equal(before, contents(t, ".")) {
				t.Errorf("%s: files changed", want)
			}
		}
		query(t, name, "PRAGMA user_version = 2")
		refused("has format 2")
		query(t, name, "PRAGMA application_id = 0")
		refused("is not Weft's")
		write(t, name, "notes")
		refused("is not Weft's")
	}
}

func TestStatisticsCanBeReadDuringARun(t *testing.T) {
	t.Chdir(t.TempDir())
	w := once()
	w.Databases = flow.Databases{StatBase: "logs/run", StatPeriod: 5 * time.Millisecond}
	w.Add("wait", &custom{func(p *flow.Plan) (flow.Task, error) {
		flow.Make(p, "", new(int), 3<<20)
		p.Scratch(1 << 20)
		return func(context.Context, *flow.Run) error {
			logs, _ := filepath.Glob("logs/run-stat-*-*.db")
			for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(5 * time.Millisecond) {
				if query(t, logs[0], "SELECT count(*) > 2 FROM vMemory WHERE envCurrentMB = 3 AND gridCurrentMB = 4") == "1" {
					wantQuery(t, logs[0], "PRAGMA journal_mode", "wal")
					return nil
				}
			}
			return context.DeadlineExceeded
		}, nil
	}})
	for range 2 {
		must(t, w.Run(t.Context(), flow.Options{}))
	}
	if files := contents(t, "."); len(files) != 4 {
		t.Errorf("two runs leave %v", slices.Collect(maps.Keys(files)))
	}
}
