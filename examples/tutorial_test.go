package examples

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	// So that a change to the library voids a cached result.
	_ "github.com/weft-hpc/weft/lattice"
)

// listing matches a program and the output that follows it.
var listing = regexp.MustCompile("(?s)```go\n(.*?)```\n\n```text\n(.*?)```")

// run returns what a command prints.
func run(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func TestTutorial(t *testing.T) {
	if host, err := exec.Command("go", "env", "GOHOSTARCH").Output(); err != nil || strings.TrimSpace(string(host)) != runtime.GOARCH {
		t.Skip("there is no native go command")
	}
	page, err := os.ReadFile("../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(string(page), "\r\n", "\n")
	listings := listing.FindAllStringSubmatch(text, -1)
	if programs := strings.Count(text, "```go"); programs == 0 || programs != len(listings) {
		t.Fatalf("%d of %d programs have their output", len(listings), programs)
	}
	for i, l := range listings {
		t.Run(fmt.Sprint(i+1), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			source, program := filepath.Join(dir, "main.go"), filepath.Join(dir, "main.exe")
			if err := os.WriteFile(source, []byte(l[1]), 0o600); err != nil {
				t.Fatal(err)
			}
			// Built from here, the imports resolve to this module, with no network.
			run(t, ".", "go", "build", "-ldflags=-s -w", "-o", program, source)
			if got := run(t, dir, program); got != l[2] {
				t.Errorf("the program prints\n%s\nand the page has\n%s", got, l[2])
			}
		})
	}
}
