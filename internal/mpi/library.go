package mpi

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unsafe"
)

// abi holds the values of mpi.h that differ between the families. No status is
// ever read, so the layout of MPI_Status does not matter.
type abi struct {
	world, byteType, double, sum uintptr
	inPlace, noStatuses          uintptr
	anySource                    int
	handleBytes                  int // of a request, a datatype or a communicator
}

const threadFunneled = 1 // MPI_THREAD_FUNNELED in both families

var mpichABI = abi{
	world: 0x44000000, byteType: 0x4c00010d, double: 0x4c00080b, sum: 0x58000003,
	inPlace: ^uintptr(0), noStatuses: 1, anySource: -2, handleBytes: 4,
}

// mpichNames matches the version texts of the libraries with MPICH's ABI.
var mpichNames = regexp.MustCompile(`MPICH|MVAPICH|Intel|ParaStation`)

// library is a loaded MPI library.
type library struct {
	abi
	name string

	version, initThread, finalize, abort, rank, size uintptr
	isend, irecv, iallreduce, testsome, cancel       uintptr
	duplicate, ibcast, ialltoallw                    uintptr
	createType, commitType, freeType                 uintptr

	// C writes to these and purego lets its arguments escape, so they live here
	// on the heap, where nothing moves and nothing is allocated for each call.
	arguments [10]uintptr
	number    int32
	word      uintptr    // an MPI_Aint, or a handle in the low bytes
	text      [8192]byte // the larger MPI_MAX_LIBRARY_VERSION_STRING
}

func loadFirst(names []string) (*library, error) {
	var reasons []string
	for _, name := range names {
		l, err := load(name)
		if err == nil || errors.Is(err, errors.ErrUnsupported) {
			return l, err
		}
		reasons = append(reasons, err.Error())
	}
	return nil, errors.New(strings.Join(reasons, "; "))
}

func load(name string) (*library, error) {
	handle, err := open(name)
	if err != nil {
		return nil, err
	}
	need := func(what string) uintptr {
		address := symbol(handle, what)
		if address == 0 && err == nil {
			err = fmt.Errorf("%s is not an MPI 3 library: it lacks %s", name, what)
		}
		return address
	}
	l := &library{
		abi: mpichABI, name: name,
		initThread: need("MPI_Init_thread"), finalize: need("MPI_Finalize"), abort: need("MPI_Abort"),
		version: need("MPI_Get_library_version"), rank: need("MPI_Comm_rank"), size: need("MPI_Comm_size"),
		isend: need("MPI_Isend"), irecv: need("MPI_Irecv"), iallreduce: need("MPI_Iallreduce"),
		testsome: need("MPI_Testsome"), cancel: need("MPI_Cancel"),
		duplicate: need("MPI_Comm_dup"), ibcast: need("MPI_Ibcast"), ialltoallw: need("MPI_Ialltoallw"),
		createType: need("MPI_Type_create_hindexed_block"), commitType: need("MPI_Type_commit"), freeType: need("MPI_Type_free"),
	}
	if world := symbol(handle, "ompi_mpi_comm_world"); world != 0 {
		// Open MPI's handles are the addresses of its global variables.
		l.abi = abi{
			world: world, byteType: need("ompi_mpi_byte"), double: need("ompi_mpi_double"), sum: need("ompi_mpi_op_sum"),
			inPlace: 1, noStatuses: 0, anySource: -1, handleBytes: 8,
		}
	} else if err == nil {
		l.call(l.version, address(l.text[:]), uintptr(unsafe.Pointer(&l.number)))
		if !mpichNames.Match(l.text[:]) {
			err = fmt.Errorf("%s has neither Open MPI's ABI nor MPICH's", name)
		}
	}
	if err != nil {
		return nil, err
	}
	return l, nil
}

// enter makes every call into MPI. A test watches it.
var enter = invoke

// call passes integers and addresses. The caller keeps the memory behind an
// address on the heap and reachable.
func (l *library) call(function uintptr, arguments ...uintptr) int32 {
	return int32(enter(function, l.arguments[:copy(l.arguments[:], arguments)]))
}

// handle returns element i of an array of handles.
func (a *abi) handle(array []byte, i int) []byte { return array[i*a.handleBytes:][:a.handleBytes] }

func address[T byte | int32 | float64](s []T) uintptr {
	return uintptr(unsafe.Pointer(unsafe.SliceData(s)))
}
