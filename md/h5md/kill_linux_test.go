package h5md

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const childVariable = "WEFT_TEST_CHILD"

// A child does its work here because init runs on the main thread, the only
// one that the tracing test follows.
func init() {
	role := os.Getenv(childVariable)
	if role == "" {
		return
	}
	path := os.Args[1]
	atoms, _ := strconv.Atoi(os.Args[2])
	n, _ := strconv.Atoi(os.Args[3])
	piece, _ := strconv.Atoi(os.Args[4])
	h := inPieces(atoms, piece)
	var err error
	if role == "stepwise" {
		err = writeStepwise(path, h, n)
	} else {
		err = writeUntilStopped(path, h, n)
	}
	fmt.Print(err)
	os.Exit(0)
}

func child(t *testing.T, role, path string, atoms, n, piece int) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], path, strconv.Itoa(atoms), strconv.Itoa(n), strconv.Itoa(piece))
	cmd.Env = append(os.Environ(), childVariable+"="+role)
	return cmd
}

// writeStepwise does what a Writer's goroutine does, with its pauses at fixed
// frames.
func writeStepwise(path string, h Header, frames int) error {
	t, err := newTrajectory(path, &h, false)
	if err != nil {
		return err
	}
	for frame := range frames {
		for first := 0; first < t.atoms; first += t.piece {
			if first > 0 && frame%2 == 1 {
				err = errors.Join(err, t.advance())
			}
			t.frame.First = first
			fill(frame)(&t.frame)
			err = errors.Join(err, t.writePiece(first))
		}
		err = errors.Join(err, t.writeThermo(thermo(frame)))
		if frame%100 == 3 {
			err = errors.Join(err, t.advance())
		}
	}
	return errors.Join(err, t.close())
}

func writeUntilStopped(path string, h Header, sizeLimit int) error {
	if sizeLimit > 0 {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(sizeLimit), Max: uint64(sizeLimit)}); err != nil {
			return err
		}
	}
	w, err := Create(path, h, true)
	if err != nil {
		return err
	}
	fmt.Println("created")
	err = write(w, math.MaxInt32)
	if closing := w.Close(); !errors.Is(err, syscall.EFBIG) || !errors.Is(closing, syscall.EFBIG) {
		return errors.New("the cause was lost")
	}
	return err
}

// atEachSystemCall runs cmd, and calls visit while it is stopped on the way
// into and out of every system call.
func atEachSystemCall(t *testing.T, cmd *exec.Cmd, visit func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true}
	// A slow visit would earn the child a preemption signal, whose handler's
	// system calls bring more visits, without end.
	cmd.Env = append(cmd.Env, "GODEBUG=asyncpreemptoff=1")
	err := cmd.Start()
	if errors.Is(err, syscall.EPERM) {
		t.Skip("this system does not allow tracing")
	}
	must(t, err)
	for {
		var status syscall.WaitStatus
		_, err := syscall.Wait4(cmd.Process.Pid, &status, 0, nil)
		must(t, err)
		if !status.Stopped() {
			return
		}
		visit()
		signal := status.StopSignal()
		if signal == syscall.SIGTRAP {
			signal = 0
		}
		if err := syscall.PtraceSyscall(cmd.Process.Pid, int(signal)); !errors.Is(err, syscall.ESRCH) {
			must(t, err)
		}
	}
}

// A kill leaves the file as it is at that moment, so copying it at every system
// call gives what a kill at each of them would.
func TestKillAtEachWrite(t *testing.T) {
	var samples, counts []string
	// The later cases have one frame to a chunk, and outgrow the index's first block.
	for _, c := range []struct{ atoms, frames, piece int }{{2, 600, 0}, {5500, 6, 0}, {11, 5, 5}} {
		path, dir := tempPath(t), t.TempDir()
		var last []byte
		var states, frames, rows int
		atEachSystemCall(t, child(t, "stepwise", path, c.atoms, c.frames, c.piece), func() {
			now, err := os.ReadFile(path)
			if err != nil || last != nil && bytes.Equal(now, last) {
				return
			}
			last = now
			states++
			snapshot := filepath.Join(dir, strconv.Itoa(states))
			must(t, os.WriteFile(snapshot, now, 0o600))
			f, r := verify(t, snapshot)
			if f < frames || r < rows {
				t.Fatalf("went back from %d frames and %d rows to %d and %d", frames, rows, f, r)
			}
			frames, rows = f, r
			samples, counts = append(samples, snapshot), append(counts, strconv.Itoa(f))
		})
		t.Logf("%+v: %d states", c, states)
		if frames != c.frames || rows != c.frames || states < 50 {
			t.Errorf("%+v: ended with %d frames and %d rows after %d states", c, frames, rows, states)
		}
	}
	t.Run("h5py", func(t *testing.T) {
		if got := python(t, "h5py", samples...); !slices.Equal(got, counts) {
			t.Errorf("h5py counts %v frames, want %v", got, counts)
		}
	})
}

func TestKillAtRandom(t *testing.T) {
	path := tempPath(t)
	total := 0
	for i := range 30 {
		cmd := child(t, "endless", path, []int{3, 500, 6000}[i%3], 0, i%2*170)
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		// The last child's lock must not keep this one out.
		if line, _ := bufio.NewReader(out).ReadString('\n'); line != "created\n" {
			t.Fatalf("the child said %q", line)
		}
		if _, err := Create(path, header(1), true); !errors.Is(err, ErrBusy) {
			t.Errorf("a second writer got %v", err)
		}
		time.Sleep(rand.N(30 * time.Millisecond))
		must(t, cmd.Process.Kill())
		if cmd.Wait() == nil {
			t.Fatal("the child ended before the kill")
		}
		frames, _ := verify(t, path)
		total += frames
	}
	if total == 0 {
		t.Error("no child wrote a frame")
	}
}

func TestFailedWriteKeepsEarlierFrames(t *testing.T) {
	for _, c := range []struct{ atoms, limit, atLeast, piece int }{
		{3, 1 << 20, 1500, 0}, {500, 3 << 20, 60, 0}, {6000, 3 << 20, 5, 0}, {6000, 3 << 20, 5, 700},
	} {
		path := tempPath(t)
		out, err := child(t, "endless", path, c.atoms, c.limit, c.piece).CombinedOutput()
		must(t, err)
		frames, _ := verify(t, path)
		want := fmt.Sprintf("created\ncannot write %s (frames kept: %d): file too large", path, frames)
		if string(out) != want || frames < c.atLeast {
			t.Errorf("%+v: %d frames, and the child said %q", c, frames, out)
		}
		wantOnly(t, filepath.Dir(path), "md.h5md")
	}
}

func TestFailedCreateLeavesNothing(t *testing.T) {
	for _, limit := range []int{10, 3000, 20_000, 200_000} {
		path := tempPath(t)
		out, err := child(t, "endless", path, 6000, limit, 0).CombinedOutput()
		must(t, err)
		if s := string(out); !strings.HasPrefix(s, "cannot create "+path) || !strings.HasSuffix(s, "file too large") {
			t.Errorf("limit %d: the child said %q", limit, out)
		}
		wantOnly(t, filepath.Dir(path))
	}
}
