package hdf5

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"unsafe"
)

// mu serialises every use of lib and guards what its callbacks record.
var mu sync.Mutex

// calls is a run of library calls that keeps the first failure. The library
// rejects the invalid identifier that a failed call returns, so the run may
// carry on without a test after each call.
type calls struct {
	err       error
	temporary []handle
}

type handle struct {
	id    hid
	close func(hid) herr
}

// do runs body with the library to itself.
func do(body func(*calls)) error {
	if err := Load(); err != nil {
		return err
	}
	mu.Lock()
	defer mu.Unlock()
	// Thread-safe builds keep the error stack and its printer per thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	lib.eSetAuto(defaults, 0, 0)

	var c calls
	body(&c)
	for _, h := range slices.Backward(c.temporary) {
		c.check(h.close(h.id))
	}
	return c.err
}

// check must follow its call at once: the next one clears the error stack.
func (c *calls) check(status herr) {
	if status >= 0 || c.err != nil {
		return
	}
	innermost = ""
	lib.eWalk(defaults, walkUpward, lib.visitError, 0)
	c.err = cause(innermost)
}

// count checks a result that is negative only on failure.
func (c *calls) count(n int32) int {
	c.check(herr(n))
	return int(n)
}

// fail records a failure that the library did not report.
func (c *calls) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// keep checks an identifier that outlives the run.
func (c *calls) keep(id hid) hid {
	if id < 0 {
		c.check(-1)
	}
	return id
}

// borrow checks an identifier and closes it at the end of the run.
func (c *calls) borrow(id hid, closer func(hid) herr) hid {
	if c.keep(id) >= 0 {
		c.temporary = append(c.temporary, handle{id, closer})
	}
	return id
}

// errorRecord is H5E_error2_t.
type errorRecord struct {
	_           [3]hid
	_           uint32
	_, _        *byte
	description *byte
}

// innermost is the description from the deepest level of the error stack.
var innermost string

func visitError(_ uint32, record *errorRecord, _ uintptr) uintptr {
	if innermost == "" {
		innermost = goString(record.description)
	}
	return 0
}

// goString copies a C string, which may be nil.
func goString(s *byte) string {
	n := 0
	for s != nil && *(*byte)(unsafe.Add(unsafe.Pointer(s), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(s, n))
}

// ErrNotHDF5 means that a file lacks the format's signature.
var ErrNotHDF5 = errors.New("not an HDF5 file")

var (
	errnoPattern     = regexp.MustCompile(`errno = (\d+), error message`)
	truncatedPattern = regexp.MustCompile(`truncated file: eof = (\d+), .*base_addr = (\d+), stored_eof = (\d+)`)
)

// cause returns the system's error when the description quotes one, so that
// errors.Is works and the user is spared descriptors and buffer addresses.
func cause(description string) error {
	if m := errnoPattern.FindStringSubmatch(description); m != nil {
		if n, err := strconv.Atoi(m[1]); err == nil && n != 0 {
			return syscall.Errno(n)
		}
	}
	if m := truncatedPattern.FindStringSubmatch(description); m != nil {
		// The first number leaves out a user block, whose size is the second.
		rest, _ := strconv.ParseInt(m[1], 10, 64)
		block, _ := strconv.ParseInt(m[2], 10, 64)
		return fmt.Errorf("the file is truncated: it has %d bytes of %s", block+rest, m[3])
	}
	if strings.Contains(description, "file signature not found") {
		return ErrNotHDF5
	}
	if description == "" {
		return errors.New("libhdf5 failed and gave no reason")
	}
	return fmt.Errorf("libhdf5: %s", strings.Join(strings.Fields(description), " "))
}

// about names the object that err concerns.
func about(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
