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

// mu serialises every use of lib and guards innermost.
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
	if innermost == "" && record.description != nil {
		n := 0
		for *(*byte)(unsafe.Add(unsafe.Pointer(record.description), n)) != 0 {
			n++
		}
		innermost = string(unsafe.Slice(record.description, n))
	}
	return 0
}

var errnoPattern = regexp.MustCompile(`errno = (\d+), error message`)

// cause returns the system's error when the description quotes one, so that
// errors.Is works and the user is spared descriptors and buffer addresses.
func cause(description string) error {
	if m := errnoPattern.FindStringSubmatch(description); m != nil {
		if n, err := strconv.Atoi(m[1]); err == nil && n != 0 {
			return syscall.Errno(n)
		}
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
