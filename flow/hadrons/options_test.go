package hadrons

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/qcd/nersc"
)

const sound = `
u MGauge::Unit
uF MUtilities::GaugeSinglePrecisionCast; field=u
p MUtilities::Momentum; mom=0 0.5 0 0
w MAction::Wilson; gauge=u; mass=0.1
wF MAction::WilsonF; gauge=uF; mass=0.1
cg MSolver::RBPrecCG; action=w; maxIteration=100; residual=1e-8
pt MSource::Point; position=0 0 0 0
q MFermion::GaugeProp; source=pt; solver=cg
s MSink::ScalarPoint; mom=0 0 0
s2 MSink::Point; mom=1 0 0
`

func TestActionsHaveGridsParameters(t *testing.T) {
	periodic := qcd.Boundary{Phase: [4]complex128{1, 1, 1, 1}}
	const clover = "mass=0.1; csw_r=1.5; csw_t=2; cF=1; clover_anisotropy=<t_direction>3</t_direction><xi_0>2</xi_0><nu>0.5</nu><isAnisotropic>"
	for _, c := range []struct {
		kind, options string
		want          qcd.Action
	}{
		{"Wilson", "mass=-0.5; boundary=(0, 1) 1. (-1) (0.6,-0.8); twist=0. 1 .5 -2",
			qcd.Wilson{Mass: -0.5, Boundary: qcd.Boundary{Phase: [4]complex128{1i, 1, -1, 0.6 - 0.8i}, Twist: [4]float64{0, 1, 0.5, -2}}}},
		{"Wilson", "mass=0; twist=p", qcd.Wilson{Boundary: qcd.Boundary{Phase: periodic.Phase, Twist: [4]float64{1: 0.5}}}},
		{"WilsonClover", clover + "false</isAnisotropic>", qcd.Clover{Wilson: qcd.Wilson{Mass: 0.1, Boundary: periodic, Anisotropy: 1}, Spatial: 1.5, Temporal: 2}},
		{"WilsonClover", clover + "true</isAnisotropic>", qcd.Clover{Wilson: qcd.Wilson{Mass: 0.1, Boundary: periodic, Anisotropy: 0.25}, Spatial: 0.75, Temporal: 2}},
		{"DWF", "Ls=12; mass=0.01; M5=1.8; boundary=1 1 1 -1", qcd.DomainWall{Mass: 0.01, M5: 1.8, Ls: 12, B: 1, Boundary: qcd.Antiperiodic}},
		{"MobiusDWF", "Ls=6; mass=0.01; M5=1; b=2.5; c=1", qcd.DomainWall{Mass: 0.01, M5: 1, Ls: 6, B: 2.5, C: 1, Boundary: periodic}},
		{"ScaledDWF", "Ls=6; mass=0.01; M5=1; scale=4", qcd.DomainWall{Mass: 0.01, M5: 1, Ls: 6, B: 2.5, C: 1.5, Boundary: periodic}},
	} {
		for twin, precision := range map[string]lattice.Precision{"": lattice.Double, "F": lattice.Single} {
			w, _ := load(t, sound+"a MAction::"+c.kind+twin+"; gauge=u; "+c.options, 4, 4, 4, 8)
			w.Add("look", &planned{func(p *flow.Plan) (flow.Task, error) {
				a, err := flow.Need[*Action](p, "a")
				if err == nil && (a.parameters != c.want || a.Precision != precision) {
					t.Errorf("%s%s; %s is %+v in %v", c.kind, twin, c.options, a.parameters, a.Precision)
				}
				return (&UnitGauge{}).Plan(p)
			}})
			job, err := w.Plan(t.Context(), oneThread)
			must(t, err)
			job.Close()
		}
	}
}

func TestANoiseSourceMayReachBeyondTheLastTime(t *testing.T) {
	w, _ := load(t, "z MSource::Z2; tA=1; tB=64", 2, 2, 2, 4)
	look(w, func(z ...*Source) {
		if norm := lattice.Norm2(z[0].Field); math.Abs(norm-3*8) > 1e-12 {
			t.Errorf("it covers %g sites", norm)
		}
	}, "z")
	must(t, w.Run(t.Context(), oneThread))
}

func TestCommasMaySeparateGammaPairs(t *testing.T) {
	var pairs GammaPairs
	must(t, pairs.UnmarshalText([]byte("(Gamma5 Identity), (Gamma5 Gamma5),")))
	if !reflect.DeepEqual(pairs, AllGammas()[:2]) {
		t.Error(pairs)
	}
}

func refusal(t *testing.T, w *flow.Workflow, want string) {
	t.Helper()
	if _, err := w.Plan(t.Context(), oneThread); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "bad") {
		t.Errorf("the error should name the module and say %q: %v", want, err)
	}
}

func TestWhatCannotBeHonouredIsRefusedByThePlan(t *testing.T) {
	const (
		wilson = "MAction::Wilson; gauge=u; mass=0; "
		clover = "MAction::WilsonClover; gauge=u; mass=0; csw_r=1; csw_t=1; clover_anisotropy=<isAnisotropic>true</isAnisotropic>"
		wall   = "DWF; gauge=u; mass=0; M5=1; "
		cg     = "MSolver::RBPrecCG; maxIteration=9; "
		mixed  = "MSolver::MixedPrecisionRBPrecCG; maxInnerIteration=9; maxOuterIteration=9; residual=1e-8; "
		meson  = "MContraction::Meson; q1=q; q2=q; "
		baryon = "MContraction::Baryon; q1=q; q2=q; q3=q; sinkq1=s; sinkq2=s; sim_sink=true; trace=true; "
		proton = baryon + "sinkq3=s; quarks=udu; shuffle=123; "
	)
	for module, want := range map[string]string{
		"MIO::LoadNersc": "option file",
		"MGauge::StoutSmearing; gauge=u; steps=1; rho=0.1; orthogDim=3":           "orthogDim",
		"MGauge::StoutSmearing; gauge=u; steps=-1; rho=0.1":                       "steps",
		"MUtilities::Momentum; mom=0 0 0 0; output=x":                             "option output",
		wilson + "boundary=1 1 1 0":                                               "open boundary",
		wilson + "boundary=0 0 0 (0,0)":                                           "open boundary",
		wilson + "boundary=1 1 -1":                                                "3 numbers",
		wilson + "boundary=1 1 1 (1,i)":                                           "(re,im)",
		wilson + "twist=1":                                                        "1 numbers",
		wilson + "twist=0 0 0 nan":                                                "finite",
		wilson + "twist=u":                                                        "option twist",
		"MAction::Wilson; gauge=uF; mass=0":                                       "single precision",
		clover + "<t_direction>0</t_direction>":                                   "t_direction",
		clover + "<t_direction>3</t_direction><xi_0>2</xi_0>":                     "xi_0 and nu",
		"MAction::" + wall + "Ls=1":                                               "Ls is 1",
		"MAction::Mobius" + wall + "Ls=8; b=0; c=0":                               "b and c",
		cg + "residual=1e-8; action=w; guesser=q":                                 "guesser",
		cg + "residual=1e-8; action=wF":                                           "single precision",
		cg + "residual=0; action=w":                                               "residual",
		cg + "residual=1e-20; action=w":                                           "NoFail",
		cg + "residual=1e-8; action=a\na MAction::Wilson; gauge=u; mass=-4":       "cannot be inverted",
		"MSolver::RBPrecCGNoFail; maxIteration=0; residual=1e-8; action=w":        "maxIteration",
		mixed + "innerAction=w; outerAction=w":                                    "innerAction",
		mixed + "innerAction=wF; outerAction=wF":                                  "outerAction",
		mixed + "innerAction=wF; outerAction=w; outerGuesser=q":                   "outerGuesser",
		mixed + "innerAction=wF; outerAction=a\na MAction::" + wall + "Ls=4":      "same action",
		"MSource::Point; position=0 0 0 8":                                        "outside",
		"MSource::Point; position=0 0 0":                                          "3 numbers",
		"MSource::Point; position=0 0 0 0.5":                                      "whole number",
		"MSource::Z2; tA=3; tB=2":                                                 "tA and tB",
		"MSource::Wall; tW=8":                                                     "outside",
		"MSink::SMatPoint; mom=0 0 0 0 0":                                         "5 numbers",
		"MFermion::GaugeProp; source=u; solver=cg":                                "option source",
		"MFermion::GaugeProp; source=q_5d; solver=cg":                             "q_5d",
		meson + "gammas=all":                                                      "option sink",
		meson + "sink=q; gammas=all":                                              "option sink",
		meson + "sink=s":                                                          "gammas is empty",
		meson + "sink=s; gammas=(Gamma5 Gamma6)":                                  `"Gamma6" is no gamma`,
		meson + "sink=s; gammas=(Gamma5 Gamma5)(GammaX":                           "too soon",
		meson + "sink=s; gammas=(Gamma5 Gamma5 GammaX)":                           "out of place",
		proton + "parity=0; gammas=(j12 j12)":                                     "parity",
		proton + "parity=1; gammas=j12":                                           "out of place",
		baryon + "parity=1; gammas=(j12 j12); sinkq3=s2; quarks=udu; shuffle=123": "sim_sink",
		baryon + "parity=1; gammas=(j12 j12); sinkq3=s; quarks=ué; shuffle=123":   "quarks",
		baryon + "parity=1; gammas=(j12 j12); sinkq3=s; quarks=udu; shuffle=113":  "shuffle",
	} {
		w, _ := load(t, sound+"bad "+module, 4, 4, 4, 8)
		refusal(t, w, want)
	}

	w, _ := load(t, "u MGauge::Unit\nw "+wilson+"twist=\nbad "+cg+"residual=1e-8; action=w", 4, 4, 3, 8)
	refusal(t, w, "even extents")
	w, _ = load(t, "bad MGauge::Random", 4, 4, 4)
	refusal(t, w, "x, y, z and t")
	w, _ = load(t, sound, 4, 4, 4, 8)
	w.Add("bad", &Wilson{Gauge: "u", Boundary: Phases{3: -1}})
	refusal(t, w, "open boundary")
}

// The application database keeps options as text.
func TestOptionsSurviveTheirText(t *testing.T) {
	for _, option := range []encoding.TextMarshaler{
		Position{1, 2, 3, 4}, Momentum{0.1, -1e-30}, Phases{}, Phases{1i, 1, -1, 1.0/3 - 2i}, Twist{}, Twist{Object: "p"}, Twist{Momentum: Momentum{2: 0.5}},
		AllGammas(), AllGammas()[3:40], BaryonGammas{{Left: qcd.Interpolator{A: 17, B: 3}}, {Right: qcd.Interpolator{A: 5, B: 30}}},
	} {
		text, back := lattice.Must(option.MarshalText()), reflect.New(reflect.TypeOf(option))
		if err := back.Interface().(encoding.TextUnmarshaler).UnmarshalText(text); err != nil || !reflect.DeepEqual(back.Elem().Interface(), option) {
			t.Errorf("%v comes back from %q as %v (%v)", option, text, back.Elem(), err)
		}
	}
}

func TestEveryGaugeFilesHeaderIsCheckedFirst(t *testing.T) {
	header := func(times int) string {
		return fmt.Sprintf("BEGIN_HEADER\nDATATYPE=4D_SU3_GAUGE\nDIMENSION_1=2\nDIMENSION_2=2\nDIMENSION_3=2\nDIMENSION_4=%d\n"+
			"CHECKSUM=0\nPLAQUETTE=1\nLINK_TRACE=1\nEND_HEADER\n%s", times, make([]byte, 8*times*4*12*4))
	}
	for text, want := range map[string]error{header(4): nil, header(2): nersc.ErrSize, header(4)[:999]: nersc.ErrTruncated, "text": nersc.ErrFormat} {
		w, dir := load(t, "u MIO::LoadNersc; file=DIR/u", 2, 2, 2, 4)
		w.Trajectories.End = 9
		must(t, errors.Join(os.WriteFile(dir+"/u.7", []byte(header(4)), 0o666), os.WriteFile(dir+"/u.8", []byte(text), 0o666)))
		job, err := w.Plan(t.Context(), oneThread)
		must(t, err)
		if _, err := job.Check(t.Context()); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		job.Close()
	}
}
