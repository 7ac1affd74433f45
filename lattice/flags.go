package lattice

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/simd"
)

// Flags is what the command line says about the machine and the lattice.
type Flags struct {
	Options
	// Grid is the lattice's extents, for a program that passes [WithGrid].
	Grid []int
	// ShowLayout is set by --decomposition with no value, which asks the program
	// to print its layout in full.
	ShowLayout bool
}

// FlagGroup is the key of the annotation that names a flag's group in help texts.
const FlagGroup = "group"

// noValue is what pflag passes for --decomposition alone.
const noValue = "show"

var extents = regexp.MustCompile(`^[0-9]+([xX.][0-9]+)*$`)

// meantAsExtents also matches misspellings such as 2,2,1, which deserve the
// error of ParseExtents rather than that of a stray argument.
var meantAsExtents = regexp.MustCompile(`^[0-9][0-9xX×[:punct:] ]*$`)

// ParseExtents reads positive counts such as "20x20x40" or "2.2.1".
func ParseExtents(text string) ([]int, error) {
	if !extents.MatchString(text) {
		return nil, errors.New("write whole numbers with x or a dot between them, as in 2x2x1")
	}
	var list []int
	for _, word := range regexp.MustCompile(`[xX.]`).Split(text, -1) {
		n, err := strconv.ParseInt(word, 10, 32)
		if err != nil || n < 1 {
			return nil, fmt.Errorf("%s is out of range", word)
		}
		list = append(list, int(n))
	}
	return list, nil
}

// FlagOption asks [ParseFlags] for a flag that only some programs have a use for.
type FlagOption func(*pflag.FlagSet, *Flags)

// WithGrid adds --grid, which sets [Flags.Grid]. The usual extents are its
// default, and fix the number of directions. With none, any number is accepted,
// and the default is nil.
func WithGrid(usual ...int) FlagOption {
	usage := "the `extents` of the lattice, as 16.16.16.32"
	if len(usual) > 0 {
		usage = fmt.Sprintf("the `extents` of the lattice (%v)", comms.Cartesian(usual))
	}
	return func(set *pflag.FlagSet, f *Flags) {
		f.Grid = slices.Clone(usual)
		set.Func("grid", usage, func(text string) (err error) {
			if f.Grid, err = ParseExtents(text); err == nil && len(usual) > 0 && len(f.Grid) != len(usual) {
				return fmt.Errorf("give one extent for each direction, as in %v", comms.Cartesian(usual))
			}
			return err
		})
		set.Lookup("grid").Annotations = map[string][]string{FlagGroup: {"Lattice"}}
	}
}

// ParseFlags adds --simd, --threads, --decomposition, --mpi, --reproducible and
// --profile, and those of the options, to a program's own flags, and parses its
// arguments.
func ParseFlags(set *pflag.FlagSet, args []string, options ...FlagOption) (Flags, error) {
	var f Flags
	for _, add := range options {
		add(set, &f)
	}
	set.Func("simd", "the instruction `set`: auto, avx512, avx2, sse, neon or go (auto)", func(name string) (err error) {
		if f.Target, err = simd.ParseTarget(name); err == nil {
			_, err = f.Target.Resolve()
		}
		return err
	})
	set.Func("threads", "the `number` of worker threads (all cores)", func(text string) (err error) {
		if f.Threads, err = strconv.Atoi(text); err != nil || f.Threads < 1 || f.Threads > MaxRanks {
			return fmt.Errorf("give a whole number from 1 to %d", MaxRanks)
		}
		return nil
	})
	ranks := func(text string) (err error) {
		switch text {
		case noValue:
			f.ShowLayout = true
		case "auto":
			f.Decomposition = nil
		default:
			f.Decomposition, err = ParseExtents(text)
		}
		return err
	}
	set.Func("decomposition", "the `ranks` in each direction, as 2x2x1 (auto); alone, print the layout", ranks)
	set.Lookup("decomposition").NoOptDefVal = noValue
	set.Func("mpi", "the `ranks` as Grid spells them, such as 2.2.1", ranks)
	set.BoolVar(&f.Reproducible, "reproducible", false, "give the same bits for any decomposition")
	set.BoolVar(&f.Profile, "profile", false, "print where the time went, at the end")
	for _, name := range []string{"simd", "threads", "decomposition", "mpi", "reproducible", "profile"} {
		set.Lookup(name).Annotations = map[string][]string{FlagGroup: {"Machine"}}
	}

	// pflag gives an optional value only after "=".
	var joined []string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--decomposition" && i+1 < len(args) && (args[i+1] == "auto" || meantAsExtents.MatchString(args[i+1])) {
			i++
			arg += "=" + args[i]
		}
		joined = append(joined, arg)
	}
	err := set.Parse(joined)
	return f, err
}
