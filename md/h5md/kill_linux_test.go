package h5md

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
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
	switch role {
	case "stepwise":
		err = writeStepwise(path, h, n)
	case "resume":
		mark, _ := strconv.Atoi(os.Args[5])
		err = resumeStepwise(path, h, mark, n)
	default:
		err = writeUntilStopped(path, h, n, role == "continue")
	}
	fmt.Print(err)
	os.Exit(0)
}

func child(t *testing.T, role, path string, atoms, n, piece int) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], path, strconv.Itoa(atoms), strconv.Itoa(n), strconv.Itoa(piece))
	cmd.Env = append(os.Environ(), childVariable+"="+role)
	return cmd
}

func writeStepwise(path string, h Header, frames int) error {
	t, err := newTrajectory(path, &h, false)
	if err != nil {
		return err
	}
	return stepwise(t, 0, frames)
}

func resumeStepwise(path string, h Header, mark, frames int) error {
	t, err := resumeTrajectory(path, &h, Mark{mark, mark})
	if err != nil {
		return err
	}
	return stepwise(t, mark, frames)
}

// stepwise does what a Writer's goroutine does, with its pauses at fixed frames.
func stepwise(t *trajectory, from, frames int) (err error) {
	for frame := from; frame < frames; frame++ {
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
			err = errors.Join(err, t.advance(), t.writeResult("rdf/value", result(frame)))
		}
	}
	return errors.Join(err, t.close())
}

// writeUntilStopped starts a file, or else resumes it after its first frame.
func writeUntilStopped(path string, h Header, sizeLimit int, resume bool) error {
	if sizeLimit > 0 {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(sizeLimit), Max: uint64(sizeLimit)}); err != nil {
			return err
		}
	}
	open, first := func() (*Writer, error) { return Create(path, h, true) }, 0
	if resume {
		open, first = func() (*Writer, error) { return Resume(path, h, Mark{1, 2}) }, 1
	}
	w, err := open()
	if err != nil {
		return err
	}
	fmt.Println("created")
	err = writeFrom(w, first, math.MaxInt32)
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

// state is a copy of a file, and what it holds.
type state struct {
	path         string
	frames, rows int
}

// killedStates returns all that cmd makes of a file, each verified. A kill leaves
// the file as it is at that moment, so copying it at every system call gives what
// a kill at each of them would.
func killedStates(t *testing.T, cmd *exec.Cmd, path string) (states []state) {
	dir := t.TempDir()
	var last []byte
	atEachSystemCall(t, cmd, func() {
		now, err := os.ReadFile(path)
		if err != nil || last != nil && bytes.Equal(now, last) {
			return
		}
		last = now
		s := state{path: filepath.Join(dir, strconv.Itoa(len(states)))}
		must(t, os.WriteFile(s.path, now, 0o600))
		s.frames, s.rows = verify(t, s.path)
		states = append(states, s)
	})
	return states
}

func h5pyAgrees(t *testing.T, states []state) {
	t.Run("h5py", func(t *testing.T) {
		var paths, counts []string
		for _, s := range states {
			paths, counts = append(paths, s.path), append(counts, strconv.Itoa(s.frames))
		}
		if got := python(t, "h5py", paths...); !slices.Equal(got, counts) {
			t.Errorf("h5py counts %v frames, want %v", got, counts)
		}
	})
}

func (s state) copy(t *testing.T, path string) {
	data, err := os.ReadFile(s.path)
	must(t, err)
	must(t, os.WriteFile(path, data, 0o600))
}

var everyState = flag.Bool("every-state", false, "resume from every state that a kill can leave, not one in seven")

// eachResumes takes copies of the states to their end, from a mark that is in turn
// the latest possible, the earliest and one between.
func eachResumes(t *testing.T, states []state, h Header, earliest, frames int) {
	path := tempPath(t)
	for i, s := range states {
		if i%7 != 0 && !*everyState {
			continue
		}
		latest := min(s.frames, s.rows, frames)
		mark := []int{latest, earliest, (earliest + latest) / 2}[i%3]
		s.copy(t, path)
		must(t, resumeStepwise(path, h, mark, frames))
		if f, r := verify(t, path); f != frames || r != frames {
			t.Fatalf("state %d, resumed at %d, ended with %d frames and %d rows, not %d", i, mark, f, r, frames)
		}
	}
}

func TestKillAtEachWrite(t *testing.T) {
	var all []state
	// The later cases have one frame to a chunk, and outgrow the index's first block.
	for _, c := range []struct{ atoms, frames, piece int }{{2, 600, 0}, {5500, 6, 0}, {11, 5, 5}} {
		path := tempPath(t)
		states := killedStates(t, child(t, "stepwise", path, c.atoms, c.frames, c.piece), path)
		var last state
		for _, s := range states {
			if s.frames < last.frames || s.rows < last.rows {
				t.Fatalf("went back from %+v to %+v", last, s)
			}
			last = s
		}
		t.Logf("%+v: %d states", c, len(states))
		if last.frames != c.frames || last.rows != c.frames || len(states) < 50 {
			t.Errorf("%+v: ended with %+v after %d states", c, last, len(states))
		}
		eachResumes(t, states, inPieces(c.atoms, c.piece), 0, c.frames)
		all = append(all, states...)
	}
	h5pyAgrees(t, all)
}

// Each run resumes what a kill has left of the one before.
func TestKillAtEachWriteOfResume(t *testing.T) {
	var all []state
	for _, c := range []struct{ atoms, piece, mark, written, frames int }{
		{2, 0, 250, 300, 260}, // within shared chunks, and on into the next
		{2, 0, 0, 20, 3},
		{5500, 0, 3, 6, 5},
		{3, 1, 81, 84, 83}, // the index gains a level at its 245th chunk
		{3, 1, 81, 81, 83},
	} {
		path, h := tempPath(t), inPieces(c.atoms, c.piece)
		must(t, writeStepwise(path, h, c.written))
		for generation := range 2 {
			if generation > 0 && c.piece > 0 && !*everyState {
				break // these files are slow to verify
			}
			cmd := child(t, "resume", path, c.atoms, c.frames, c.piece)
			cmd.Args = append(cmd.Args, strconv.Itoa(c.mark))
			states := killedStates(t, cmd, path)
			for _, s := range states {
				if s.frames < c.mark || s.rows < c.mark {
					t.Fatalf("%+v: a kill leaves %+v", c, s)
				}
			}
			t.Logf("%+v, generation %d: %d states", c, generation, len(states))
			if last := states[len(states)-1]; last.frames != c.frames || last.rows != c.frames || len(states) < 10 {
				t.Errorf("%+v: ended with %+v after %d states", c, last, len(states))
			}
			eachResumes(t, states, h, c.mark, c.frames)
			states[len(states)/2].copy(t, path)
			all = append(all, states...)
		}
	}
	h5pyAgrees(t, all)
}

func TestResumeAfterAFullDisk(t *testing.T) {
	for _, c := range []struct{ atoms, piece int }{{3, 0}, {6000, 0}, {40, 7}} {
		path, h := tempPath(t), inPieces(c.atoms, c.piece)
		writeFile(t, path, h, 2)
		// The disk is full before the resume, then during it, and then at last has room.
		for _, room := range []int64{0, 10, 3000, 100_000, 700_000} {
			out, err := child(t, "continue", path, c.atoms, int(fileSize(t, path)+room), c.piece).CombinedOutput()
			must(t, err)
			if frames, rows := verify(t, path); frames < 1 || rows < 2 || !strings.HasSuffix(string(out), "file too large") {
				t.Fatalf("%+v, room %d: %d frames and %d rows, and the child said %q", c, room, frames, rows, out)
			}
		}
		frames, rows := verify(t, path)
		mark := min(frames, rows/2)
		continueFile(t, path, h, mark, frames+3)
	}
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
