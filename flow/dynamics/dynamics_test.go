package dynamics_test

import (
	"context"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/flow/dynamics"
	"github.com/weft-hpc/weft/internal/hdf5"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

func TestUnderMPI(t *testing.T) { mpitest.Run(t, "TestARunGoesOnFromAnother") }

// keep copies the averages of a run.
type keep struct {
	Run string `xml:"run"`
	got dynamics.Averages
}

func (m *keep) Plan(p *flow.Plan) (flow.Task, error) {
	in, err := flow.Need[*dynamics.Averages](p, m.Run+"_averages")
	return func(context.Context, *flow.Run) error { m.got = *in; return nil }, err
}

// run returns the averages of some runs, which may start from "crystal".
func run(t *testing.T, crystal dynamics.FCC, machine lattice.Options, runs map[string]*dynamics.Run) map[string]*dynamics.Averages {
	w := flow.Workflow{RunID: "test", Trajectories: flow.Range{End: 1, Step: 1}, Databases: flow.Databases{Result: t.TempDir() + "/results.db"}}
	w.Add("crystal", &crystal)
	all := map[string]*dynamics.Averages{}
	for _, name := range slices.Sorted(maps.Keys(runs)) {
		k := &keep{Run: name}
		w.Add(name, runs[name])
		w.Add("keep "+name, k)
		all[name] = &k.got
	}
	machine.Threads = 1
	if err := w.Run(t.Context(), flow.Options{Machine: machine}); err != nil {
		t.Fatal(err)
	}
	return all
}

func TestARunGoesOnFromAnother(t *testing.T) {
	got := run(t, dynamics.FCC{Cells: dynamics.Cells{4, 4, 4}, Density: 0.8442}, lattice.Options{}, map[string]*dynamics.Run{
		"start":  {Start: "crystal", Temperature: 1.44, Steps: 25},
		"whole":  {Start: "start", Steps: 40},
		"first":  {Start: "start", Equilibration: 5, Steps: 15, Every: 4},
		"rest":   {Start: "first", Steps: 20},
		"piston": {Start: "start", Ensemble: dynamics.NPT, Temperature: 1, Pressure: new(20.0), PDamp: 0.5, Steps: 40},
		"after":  {Start: "piston", Ensemble: dynamics.Langevin, Temperature: 1, Steps: 20, Precision: dynamics.Mixed},
	})
	for i, want := range got["whole"].Potential.Values[2:] {
		if u := got["rest"].Potential.Values[i]; !(math.Abs(u-want) < 1e-10) {
			t.Errorf("sample %d is %v in two runs, and %v in one", i, u, want)
		}
	}
	if density := got["piston"].Density.Values[3]; density < 0.85 || math.Abs(got["after"].Density.Mean()-density) > 1e-12 {
		t.Errorf("the density is %v under pressure, and %v after it", density, got["after"].Density)
	}
}

// NIST's Monte Carlo gives these for 500 atoms at a density of 0.776 and T = 0.9.
func TestALiquidHasNISTsAveragesInItsFile(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("slow, and needs libhdf5")
	}
	stem := filepath.Join(t.TempDir(), "liquid")
	run(t, dynamics.FCC{Cells: dynamics.Cells{5, 5, 5}, Density: 0.776}, lattice.Options{Decomposition: comms.Cartesian{1, 1, 1, 2}}, map[string]*dynamics.Run{
		"melt":   {Start: "crystal", Ensemble: dynamics.NVT, Temperature: 3, Steps: 500},
		"liquid": {Start: "melt", Ensemble: dynamics.NVT, Temperature: 0.9, Cutoff: 3, Tail: true, Equilibration: 2000, Steps: 8000, Output: stem},
	})
	f := lattice.Must(hdf5.Open(stem + ".0.h5"))
	defer func() { _ = f.Close() }()
	for name, want := range map[string]float64{"/potential": -5.4689, "/pressure": 0.24056, "/temperature": 0.9} {
		mean, sigma := lattice.Must(f.Numbers(name, "mean"))[0], lattice.Must(f.Numbers(name, "error"))[0]
		samples := lattice.Must(hdf5.ReadArray[float64](f, name))
		if !(math.Abs(mean-want) < 5*sigma && sigma < 0.04) || len(samples) != 800 || math.Abs(stat.Mean(samples, nil)-mean) > 1e-12 {
			t.Errorf("%s is %v ± %v from %d samples, and should be %v", name, mean, sigma, len(samples), want)
		}
	}
	if version := lattice.Must(f.Numbers("/", "weft_dynamics_format")); version[0] != 1 || !slices.Contains(lattice.Must(f.Strings("/", "parameters")), "ensemble = nvt") {
		t.Error("the file lacks its version or its parameters")
	}
}

func TestBadOptionsAreRefusedByThePlan(t *testing.T) {
	var registry flow.Registry
	dynamics.Register(&registry)
	const crystal, steps = "<cells>4</cells><density>1</density>", "<steps>100</steps>"
	for _, c := range [][3]string{
		{"<cells>4x4</cells><density>1</density>", steps, "one count or three"},
		{"<cells>100000</cells><density>1</density>", steps, "option cells"},
		{"<cells>4x4x5</cells><density>0</density>", steps, "option density"},
		{crystal, "<steps>19</steps>", "two samples"},
		{crystal, steps + "<every>-1</every>", "option every"},
		{crystal, steps + "<dt>-1</dt>", "option dt"},
		{crystal, steps + "<ensemble>NVT</ensemble>", "nve, nvt, langevin, npt"},
		{crystal, steps + "<precision>single</precision>", "double, mixed"},
		{crystal, steps + "<ensemble>nvt</ensemble>", "option temperature"},
		{crystal, steps + "<ensemble>npt</ensemble><temperature>1</temperature>", "option pressure"},
		{crystal, steps + "<pressure>0</pressure>", "npt"},
		{crystal, steps + "<tdamp>1</tdamp>", "option tdamp"},
		{crystal, steps + "<tail>true</tail><shift>force</shift>", "tail and shift"},
		{crystal, steps + "<potential>exp(-x)</potential>", "option potential"},
		{crystal, steps + "<cutoff>-1</cutoff>", "option cutoff"},
	} {
		path := filepath.Join(t.TempDir(), "run.xml")
		if err := os.WriteFile(path, []byte(`<grid>
			<parameters><trajCounter><start>0</start><end>1</end><step>1</step></trajCounter><runId>test</runId></parameters><modules>
			<module><id><name>a</name><type>MDynamics::FCC</type></id><options>`+c[0]+`</options></module>
			<module><id><name>b</name><type>MDynamics::Run</type></id><options><start>a</start>`+c[1]+`</options></module>
			</modules></grid>`), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := lattice.Must(flow.Load(path, &registry)).Plan(t.Context(), flow.Options{}); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%v: %v", c, err)
		}
	}
}
