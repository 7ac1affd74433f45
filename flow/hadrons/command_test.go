package hadrons

import (
	"encoding/json"
	"fmt"
	"math/cmplx"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/internal/hdf5"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
)

const reference = "../../../shared/reference/qcd/"

var gridActions = map[string]string{
	"wilson":  "Wilson; mass=0.1",
	"clover":  "WilsonClover; mass=0.1; csw_r=1; csw_t=1; cF=1; clover_anisotropy=<isAnisotropic>false</isAnisotropic><t_direction>3</t_direction><xi_0>1</xi_0><nu>1</nu>",
	"shamir":  "DWF; mass=0.04; M5=1.8; Ls=8",
	"moebius": "MobiusDWF; mass=0.04; M5=1.8; Ls=8; b=1.5; c=0.5",
}

// gridsRun writes the parameter file of Grid's correlators, beside its gauge field.
func gridsRun(t *testing.T) (path string) {
	modules := "u MIO::LoadNersc; file=DIR/gauge\npt MSource::Point; position=0 0 0 0\nsink MSink::ScalarPoint; mom=0 0 0\n"
	for name, action := range gridActions {
		modules += strings.ReplaceAll("D@ MAction::"+action+`; gauge=u; boundary=1 1 1 -1; twist=0. 0. 0. 0.
			cg@ MSolver::RBPrecCG; action=D@; maxIteration=1000; residual=1e-11; guesser=
			q@ MFermion::GaugeProp; source=pt; solver=cg@
			@ MContraction::Meson; q1=q@; q2=q@; gammas=(GammaX GammaX)(Gamma5 Gamma5); sink=sink; output=DIR/@
		`, "@", name)
	}
	path = parameterFile(t, modules)
	must(t, os.Symlink(lattice.Must(filepath.Abs(reference+"gauge.2row.nersc")), filepath.Join(filepath.Dir(path), "gauge.7")))
	return path
}

func output(t *testing.T, command ...string) string {
	t.Helper()
	text, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, text)
	}
	return string(text)
}

// layoutScript prints all that h5py sees of a file, with six digits of the real parts.
const layoutScript = `
import sys, h5py
def show(name, o):
    print(name, [(k, v.dtype, v.shape, v.tolist()) for k, v in o.attrs.items()])
    if isinstance(o, h5py.Dataset):
        print(o.dtype, o.shape, o.maxshape, o.chunks, o.fletcher32, ["%.5e" % x for x in o["re"]])
with h5py.File(sys.argv[1]) as f:
    show("/", f)
    f.visititems(show)
`

func TestTheCommandGivesGridsCorrelators(t *testing.T) {
	text, err := os.ReadFile(reference + "grid-results.json")
	if err != nil || emulated {
		t.Skip("needs the reference results and amd64")
	}
	var results map[string]json.RawMessage
	must(t, json.Unmarshal(text, &results))
	program := filepath.Join(t.TempDir(), "weft-flow")
	output(t, "go", "build", "-o", program, "../../cmd/weft-flow")
	compare := func(t *testing.T, dir string) {
		for name := range gridActions {
			var want struct{ Gamma5, GammaX []float64 }
			must(t, json.Unmarshal(results[name], &want))
			f, worst := open(t, dir, name), 0.0
			for i, values := range [][]float64{want.Gamma5, want.GammaX} {
				got := lattice.Must(hdf5.ReadArray[complex128](f, fmt.Sprintf("/meson/meson_%d/corr", i)))
				for time := range 8 {
					worst = max(worst, cmplx.Abs(got[time]/complex(values[time], 0)-1))
				}
			}
			if t.Logf("%s is off by %.1e", name, worst); !(worst <= 1e-9) {
				t.Fail()
			}
		}
	}

	path := gridsRun(t)
	output(t, program, path, "--grid", "4.4.4.8", "--threads", "1")
	compare(t, filepath.Dir(path))
	for name, reader := range map[string][]string{"h5py": {os.Getenv("WEFT_PYTHON"), "-c", layoutScript}, "h5dump": {"h5dump", "-p", "-H", "-B"}} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath(reader[0]); err != nil {
				t.Skip(err)
			}
			layout := func(file string) string { return strings.ReplaceAll(output(t, append(reader, file)...), file, "") }
			if got, want := layout(filepath.Dir(path)+"/wilson.7.h5"), layout(reference+"meson-sample.h5"); got != want {
				t.Errorf("the file reads as\n%s\nand Grid's as\n%s", got, want)
			}
		})
	}
	launched := false
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		if launched {
			t.Skip("one launcher will do")
		}
		path := gridsRun(t)
		if text, err := l.Command(t, 2, program, path, "--grid", "4.4.4.8", "--mpi", "1.1.1.2", "--threads", "1"); err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		launched = true
		compare(t, filepath.Dir(path))
	})
}

func TestAShortCorrelatorIsAnAttribute(t *testing.T) {
	if _, err := exec.LookPath("h5dump"); err != nil || emulated {
		t.Skip("needs h5dump and amd64")
	}
	w, dir := load(t, "pt MSource::Point; position=0 0 0 1\nm MContraction::Meson; q1=pt; q2=pt; sink=pt; gammas=(Gamma5 Gamma5); output=DIR/m", 2, 2, 2, 6)
	must(t, w.Run(t.Context(), oneThread))
	dump := strings.Join(strings.Fields(output(t, "h5dump", "-y", "-a", "/meson/meson_0/corr", dir+"/m.7.h5")), " ")
	if !strings.Contains(dump, `{ H5T_IEEE_F64LE "re"; H5T_IEEE_F64LE "im"; } DATASPACE SIMPLE { ( 6 ) / ( 6 ) } DATA { { 0, 0 }, { 12, 0 }, { 0, 0 },`) {
		t.Error(dump)
	}
}
