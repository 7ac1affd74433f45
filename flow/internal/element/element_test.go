package element

import (
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type base struct {
	Count uint8 `xml:"count"`
}

type pair struct {
	Whole int64   `xml:"whole"`
	Real  float32 `xml:"real,omitempty"`
}

type options struct {
	base
	Name    string     `xml:"name"`
	Limit   *float64   `xml:"limit"`
	Pairs   []pair     `xml:"pairs"`
	Flags   [][]bool   `xml:"flags"`
	Address netip.Addr `xml:"address"`
	Ignored func()     `xml:"-"`
}

func TestOptionsSurviveXML(t *testing.T) {
	pairs := rapid.Custom(func(t *rapid.T) pair {
		return pair{rapid.Int64().Draw(t, "whole"), rapid.Float32Range(-math.MaxFloat32, math.MaxFloat32).Draw(t, "real")}
	})
	rapid.Check(t, func(t *rapid.T) {
		want := options{
			base:    base{rapid.Uint8().Draw(t, "count")},
			Name:    rapid.String().Filter(func(s string) bool { return CheckText(s) == nil }).Draw(t, "name"),
			Limit:   rapid.Ptr(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64), true).Draw(t, "limit"),
			Pairs:   rapid.SliceOfN(pairs, 1, 3).Draw(t, "pairs"),
			Flags:   [][]bool{nil, {true, false}},
			Address: rapid.SampledFrom([]netip.Addr{{}, netip.IPv6Loopback()}).Draw(t, "address"),
		}
		e, err := Encode("options", &want)
		if err == nil {
			e, err = Parse([]byte(e.String()))
		}
		if err != nil {
			t.Fatal(err)
		}
		var got options
		e.Decode(&got, func(_ int, err error) { t.Error(err) })
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v from %v", got, e)
		}
	})
}

func TestWhatXMLCannotHoldIsRefused(t *testing.T) {
	for _, o := range []options{{Name: "\x00"}, {Name: "\xff"}, {Limit: new(math.NaN())}} {
		if _, err := Encode("options", &o); err == nil {
			t.Errorf("%+v was encoded", o)
		}
	}
	for want, value := range map[string]any{
		"cannot hold": struct{ A []map[int]int }{},
		"two fields": struct {
			base
			Other int `xml:"count"`
		}{},
		"cannot name": struct {
			A int `xml:"a>b"`
		}{},
	} {
		if err := Check(reflect.TypeOf(value)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("<o><!-- - --><count>1</count><pairs><elem><whole><![CDATA[2]]></whole></elem></pairs></o>"))
	f.Fuzz(func(_ *testing.T, data []byte) {
		if e, err := Parse(data); err == nil {
			e.Decode(new(options), func(_ int, err error) { _ = err.Error() })
		}
	})
}
