package flow_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/weft-hpc/weft/flow"
)

// A dry run finds all results complete only if it has read every value the same.
func TestSpellingsOfAFileMeanTheSame(t *testing.T) {
	enter(t)
	_, err := runXML(t, toyXML, flow.Options{})
	must(t, err)
	swap := func(pattern, with string) func(string) string {
		return func(s string) string { return regexp.MustCompile(pattern).ReplaceAllString(s, with) }
	}
	changes := []func(string) string{
		swap(`<\?xml.*\n`, ""),
		swap(`"1.0"`, `'1.0' encoding="ISO-8859-1"`),
		swap(`<(\w+)></\w+>`, "<$1/>"),
		swap(`(?s)<genetic>.*</scheduler>|<graphFile.*</parallelWriteMaxRetry>`, ""),
		swap(`(?s)(<parameters>.*</parameters>)(.*</modules>)`, "$2$1"),
		swap(`(?s)(<id>.*?</id>)(.*?</options>)`, "$2$1"),
		swap(`1e-08`, "+0.000000010"),
		swap(`>30<`, ">3e1<"),
		swap(`>true<`, ">1<"),
		swap(`>light<`, "><![CDATA[light]]><"),
		swap(`>heavy<`, ">he<!-- x -->&#97;vy<"),
		swap(`>([\w./+-]+)</`, ">\n   $1\n </"),
		swap(`<module>`, "<!------ <module> -- next ------><module>"),
		swap(`<grid>`, `<grid xmlns="urn:x" note="y">`),
		swap(`  `, "\t"),
		swap(`>\s+<`, "><"),
		swap(`\n`, "\r\n"),
	}
	rapid.Check(t, func(t *rapid.T) {
		text := toyXML
		for _, change := range changes {
			if rapid.Bool().Draw(t, "change") {
				text = change(text)
			}
		}
		switch rapid.IntRange(0, 2).Draw(t, "encoding") {
		case 1:
			text = "\ufeff" + text
		case 2:
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "ISO-8859-1", "UTF-16"))
		}
		write(t, "variant.xml", text)
		w, err := flow.Load("variant.xml", toys)
		must(t, err)
		job, err := w.Plan(t.Context(), flow.Options{})
		must(t, err)
		if tally, err := job.Check(t.Context()); err != nil || tally != (flow.Tally{Results: 4, Complete: 4}) {
			t.Fatalf("%+v, %v", tally, err)
		}
	})
}

func TestFaultsAreNamedBeforeAnyWork(t *testing.T) {
	enter(t)
	must(t, os.Symlink(".", "here"))
	for _, c := range []struct{ old, new, want string }{
		{"MToy::Mix", "MToy::Mux", `toy.xml:46: module "light": there is no module type "MToy::Mux"; did you mean "MToy::Mix"?`},
		{"<hold>true</hold>", "<held>true</held>", `toy.xml:53: module "light": <options> has no option "held"; did you mean "hold"?`},
		{"<input>light", "<input>ligth", `toy.xml:72: module "pion": input: no module makes the input "ligth"; did you mean "light"?`},
		{"heavy_extra", "heavy_extr", `did you mean "heavy_extra"?`},
		{"<input>light</input>", "", "names an input is empty or missing"},
		{"<input>light", "<input>eta", `module "eta" makes no output`},
		{"<elem>config", "<elem>light", `cycle: "light" needs "light"`},
		{"<elem>config", "<elem>pion", `cycle: "light" needs "pion" needs "light"`},
		{"<elem>config</elem>", "config", "only elements belong"},
		{"Read</type>\n      </id>\n      <options>\n        <file>config</file>", "Ramp</type></id><options><length>1</length>", `is of type Series (from MToy::Ramp), but word is needed`},
		{"<mass>0.5</mass>", "", `module "heavy": <mass>: it is missing or empty`},
		{"<mass>0.5</mass>", "<mass/>", "missing or empty"},
		{"0.5</mass>", "NaN</mass>", "not a finite number"},
		{"0.5</mass>", "0,5</mass>", `"0,5" is not a finite number`},
		{"0.5</mass>", "1e999</mass>", "not a finite number"},
		{"0.5</mass>", "<x/></mass>", "takes a value"},
		{"0.5</mass>", "0.5</mass><mass>1</mass>", "given twice"},
		{"0.5</mass>", "0.5</mas>", `toy.xml:63: module "heavy": malformed XML`},
		{"0.5</mass>", "0.5</mass><bytes>1.5</bytes>", "not a whole number"},
		{"0.5</mass>", "0.5</mass><bytes>99999999999999999999</bytes>", "out of range"},
		{"0.5</mass>", "0.5</mass><bytes>1e15</bytes>", "GB of memory"},
		{"0.5</mass>", "0.5</mass><onGrid>true</onGrid>", "--grid"},
		{"true</hold>", "yes</hold>", "neither true nor false"},
		{"<name>eta", "<name>pion", "the module on line 66 has the same name"},
		{"<name>eta", "<name>light_extra", "has the name of another module"},
		{"<name>eta", "<name>", "has no name"},
		{"<name>eta", "<name>" + strings.Repeat("x", 2000), "longer than 1024"},
		{"<step>10", "<step>0", "toy.xml:4: the trajectories' step is 0"},
		{"<step>10</step>", "", "<step>: it is missing"},
		{"<end>30", "<end>10", "there is no trajectory"},
		{"<end>30", "<end>9223372036854775807", "more than 1000000 trajectories"},
		{"<end>30", "<end>60", "cannot read config.30: no such file or directory (and likewise in 2 more"},
		{"<runId>toy</runId>", "", "runId is missing"},
		{"<runId>toy</runId>", "<runId>toy</runId><graphfile/>", `did you mean "graphFile"?`},
		{">genetic<", ">clever<", "neither genetic nor naive"},
		{"out/eta", "here/out/./pion", `it is also a result of module "pion" in trajectory 10`},
		{"out/eta", "here/config", `it is also an input of module "config"`},
		{"out/eta", "config.10/eta", "cannot write config.10/eta.10: not a directory"},
		{"out/eta", strings.Repeat("x", 250), "its name is longer"},
		{"app.db", "results.db", "it is also the application database"},
		{"<graphFile>", "<graphFile>toy.xml", "it is also an input of the run"},
		{"<restoreModules>false", "<restoreModules>true", "cannot restore"},
		{"<scheduleFile>", "<scheduleFile>config.10", "is not a schedule"},
		{"</grid>", "", "unexpected EOF"},
		{"</grid>", "</grid><grid/>", "follows the end"},
		{"<grid>", strings.Repeat("<a>", 100), "nested more than 64 deep"},
		{toyXML, "", "there is no XML element"},
		{toyXML, "BEGIN_HEADER", "this is not XML"},
	} {
		ran, err := runXML(t, edited(t, c.old, c.new), flow.Options{})
		wantError(t, err, c.want)
		if files := contents(t, "."); len(ran) > 0 || len(files) != 5 {
			t.Fatalf("%s: ran %v and left %v", c.want, ran, slices.Collect(maps.Keys(files)))
		}
	}
}

func TestFaultsComeTogetherAndOnce(t *testing.T) {
	enter(t)
	_, err := runXML(t, edited(t, "MToy::Read", "MToy::Red", "<mass>0.5", "<mass>x", "<input>light", "<input>dark"), flow.Options{})
	wantError(t, err, "3 problems:\ntoy.xml:37: ", "\ntoy.xml:63: ", "\ntoy.xml:72: ")
}

// chain returns a file in which each module needs the next, and the last needs end.
func chain(n int, kind, end string) string {
	var b bytes.Buffer
	b.WriteString("<grid><parameters><trajCounter><start>0</start><end>1</end><step>1</step></trajCounter><runId>x</runId></parameters><modules>\n")
	for i := range n {
		input := fmt.Sprintf("<elem>m%d</elem>", i+1)
		if i == n-1 {
			input = end
		}
		fmt.Fprintf(&b, "<module><id><name>m%d</name><type>%s</type></id><options><inputs>%s</inputs><mass>1</mass><bytes>%d</bytes></options></module>\n", i, kind, input, i%7)
	}
	return b.String() + "</modules></grid>"
}

func TestLongChains(t *testing.T) {
	t.Chdir(t.TempDir())
	const n = 2500
	ran, err := runXML(t, chain(n, "MToy::Mix", ""), flow.Options{})
	if must(t, err); len(ran) != n || ran[n-1] != "m0.0" {
		t.Fatalf("%d modules ran", len(ran))
	}
	_, err = runXML(t, chain(n, "MToy::Mix", "<elem>m0</elem>"), flow.Options{})
	wantError(t, err, `a chain of 2492 more, which needs "m0"`)
	_, err = runXML(t, chain(n, "MToy::Mox", ""), flow.Options{})
	wantError(t, err, "2500 problems", "and 2480 more")
}

func BenchmarkLoadAndPlan(b *testing.B) {
	b.Chdir(b.TempDir())
	for _, n := range []int{10_000, 100_000} {
		write(b, "chain.xml", chain(n, "MToy::Mix", ""))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				w, err := flow.Load("chain.xml", toys)
				must(b, err)
				_, err = w.Plan(b.Context(), flow.Options{})
				must(b, err)
			}
		})
	}
}

func TestSchedulesAreSavedAndFollowed(t *testing.T) {
	enter(t)
	order := func(pairs ...string) string {
		ran, err := runXML(t, edited(t, append(pairs, "<end>30", "<end>20")...), flow.Options{})
		must(t, errors.Join(err, os.RemoveAll("out")))
		return strings.ReplaceAll(strings.Join(ran, " "), ".10", "")
	}
	const listed, given = "config light heavy pion eta", "heavy config eta light pion"
	if got := order(">genetic<", ">naive<", "<saveSchedule>false", "<saveSchedule>true"); got != listed {
		t.Errorf("the naive order is %s", got)
	}
	if got := contents(t, "hadrons.sched")[""]; got != "5\n"+strings.ReplaceAll(listed, " ", "\n")+"\n" {
		t.Errorf("saved %q", got)
	}
	write(t, "given", "5\r\n"+strings.ReplaceAll(given, " ", "\r\n"))
	if got := order("<scheduleFile>", "<scheduleFile>given"); got != given {
		t.Errorf("the file's order is %s", got)
	}
	if got := order("<restoreSchedule>false", "<restoreSchedule>true", "<restoreModules>false", "<restoreModules>true", "MToy::Mix", "ignored"); got != given {
		t.Errorf("the database's order is %s", got)
	}
	for text, want := range map[string]string{"1\nlight": "comes before its input", "1\nheavy": `lacks "config"`, "2\nheavy\nheavy": "comes twice"} {
		write(t, "given", text)
		_, err := runXML(t, edited(t, "<scheduleFile>", "<scheduleFile>given"), flow.Options{})
		wantError(t, err, want)
	}
}

func TestAGraphOrScheduleReplacesOnlyItsOwnKind(t *testing.T) {
	enter(t)
	write(t, "notes", "precious")
	write(t, "large", "precious")
	must(t, os.Truncate("large", 65<<20))
	for _, path := range []string{"notes", "large"} {
		for kind, edit := range map[string][]string{
			"graph":    {"<graphFile>", "<graphFile>" + path},
			"schedule": {"<scheduleFile>", "<scheduleFile>" + path, "<saveSchedule>false", "<saveSchedule>true"},
		} {
			_, err := runXML(t, edited(t, edit...), flow.Options{})
			wantError(t, err, path+" exists and is not a "+kind)
		}
	}
	both := edited(t, "<graphFile>", "<graphFile>large", "<scheduleFile>", "<scheduleFile>notes", "<saveSchedule>false", "<saveSchedule>true")
	for _, force := range []bool{true, false} {
		_, err := runXML(t, both, flow.Options{Force: force})
		must(t, err)
	}
	_, err := runXML(t, strings.Replace(both, "<name>eta", "<name>e\nta", 1), flow.Options{})
	wantError(t, err, "cannot hold the line break")
}
