package peer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// ErrNotInstalled is wrapped by the error for a peer that is neither named by
// its environment variable nor on PATH.
var ErrNotInstalled = errors.New("not installed")

// find returns the program that the environment variable names, or else the
// first of names on PATH. A variable that names no program is a mistake and
// not ErrNotInstalled, which callers pass over.
func find(variable string, names ...string) (string, error) {
	if name := os.Getenv(variable); name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("%s names no program: %w", variable, err)
		}
		return filepath.Abs(path)
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w: put %s on PATH or set %s", ErrNotInstalled, names[0], variable)
}

// A workspace is a program and the temporary folder in which it runs.
type workspace struct{ program, dir string }

// inWorkspace calls use with a new folder that holds the files, and removes it.
func inWorkspace(program string, files map[string][]byte, use func(workspace) (Result, error)) (r Result, err error) {
	dir, err := os.MkdirTemp("", "weft-peer-")
	if err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return Result{}, err
		}
	}
	return use(workspace{program, dir})
}

// run runs the program on one thread and returns what it printed.
func (w workspace) run(ctx context.Context, input string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, w.program, args...)
	cmd.Dir = w.dir
	cmd.Env = append(cmd.Environ(), "OMP_NUM_THREADS=1")
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil && ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		return "", fmt.Errorf("%s failed (%w): %s", w.program, err, complaint(output))
	}
	return string(output), nil
}

func (w workspace) read(name string) (string, error) {
	content, err := os.ReadFile(filepath.Join(w.dir, name))
	return string(content), err
}
