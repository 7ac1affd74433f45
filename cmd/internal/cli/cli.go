// Package cli is what Weft's commands share: help, version, error messages and
// exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
)

// Version is Weft's.
const Version = "0.1.0"

// wrongCall marks an error that is the caller's.
type wrongCall struct{ error }

// WrongCall returns an error that ends the command with status 2.
func WrongCall(format string, args ...any) error { return wrongCall{fmt.Errorf(format, args...)} }

// Command is one run of a command.
type Command struct {
	Name string
	// About and Examples open and close the help.
	About, Examples string
	Flags           *pflag.FlagSet
	Stdout, Stderr  io.Writer

	groups []string
}

// Main runs a command with the process's arguments and exits. The first SIGINT,
// SIGTERM or SIGHUP cancels the context, and a SIGINT or SIGTERM after that kills
// the process. A closed pipe is a write error, so the command can close its files.
func Main(run func(ctx context.Context, args []string, stdout, stderr io.Writer) int) {
	signal.Ignore(syscall.SIGPIPE)
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // listening would undo nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() {
		// One closing terminal can send SIGHUP twice: from the shell and the kernel.
		signal.Ignore(syscall.SIGHUP)
		stop()
	})
	process.Main(func() {
		// The processes agree on results and errors, so the first speaks for all.
		stderr := io.Writer(os.Stderr)
		if process.Index() != 0 {
			stderr = io.Discard
		}
		if status := run(ctx, os.Args[1:], os.Stdout, stderr); status != 0 { // in case the others do not share the failure
			comms.Finish(true)
			os.Exit(status)
		}
	})
}

// New returns a command with no flags yet.
func New(name, about, examples string, stdout, stderr io.Writer) *Command {
	c := &Command{Name: name, About: about, Examples: examples, Stdout: stdout, Stderr: stderr,
		Flags: pflag.NewFlagSet(name, pflag.ContinueOnError)}
	c.Flags.SortFlags = false
	c.Flags.SetOutput(io.Discard)
	return c
}

// Group puts the flags that have no group yet under a heading in the help.
func (c *Command) Group(heading string) {
	c.Flags.VisitAll(func(f *pflag.Flag) {
		if f.Annotations[lattice.FlagGroup] == nil {
			f.Annotations = map[string][]string{lattice.FlagGroup: {heading}}
		}
		if group := f.Annotations[lattice.FlagGroup][0]; !slices.Contains(c.groups, group) {
			c.groups = append(c.groups, group)
		}
	})
}

// Choice defines a flag whose value is one of a few, by their names.
func Choice[T fmt.Stringer](c *Command, value *T, name, usage string, choices ...T) {
	var names []string
	for _, choice := range choices {
		names = append(names, choice.String())
	}
	c.Flags.Func(name, fmt.Sprintf("`%s` %s", strings.Join(names, "|"), usage), func(text string) error {
		i := slices.Index(names, text)
		if i < 0 {
			return fmt.Errorf("use %s", strings.Join(names, " or "))
		}
		*value = choices[i]
		return nil
	})
}

// Run calls parse, which must parse Flags, and then do unless the caller wants
// only help or the version. It prints any error and returns the exit status.
func (c *Command) Run(parse, do func() error) int {
	help := c.Flags.BoolP("help", "h", false, "print this help")
	version := c.Flags.Bool("version", false, "print the version")
	c.Group("Other")
	err := parse()
	switch {
	case err != nil:
		err = wrongCall{err}
	case *help:
		c.printHelp()
	case *version:
		fmt.Fprintln(c.Stdout, c.Name, Version)
	default:
		err = do()
	}
	if err == nil {
		return 0
	}
	message := err.Error()
	if errors.Is(err, context.Canceled) {
		message = strings.ReplaceAll(message, context.Canceled.Error(), "interrupted")
	}
	fmt.Fprintf(c.Stderr, "%s: %s\n", c.Name, message)
	if errors.As(err, new(wrongCall)) {
		fmt.Fprintf(c.Stderr, "Run %s --help for the flags.\n", c.Name)
		return 2
	}
	return 1
}

func (c *Command) printHelp() {
	c.Group("Other")
	fmt.Fprintln(c.Stdout, c.About)
	groups := append(slices.DeleteFunc(c.groups, func(g string) bool { return g == "Other" }), "Other")
	for _, group := range groups {
		fmt.Fprintf(c.Stdout, "\n%s:\n", group)
		c.Flags.VisitAll(func(f *pflag.Flag) {
			if f.Annotations[lattice.FlagGroup][0] == group {
				value, usage := pflag.UnquoteUsage(f)
				fmt.Fprintf(c.Stdout, "  %-28s %s\n", "--"+f.Name+" "+value, strings.TrimPrefix(usage, value+" "))
			}
		})
	}
	fmt.Fprintf(c.Stdout, "\nExamples:\n%s\n", c.Examples)
}
