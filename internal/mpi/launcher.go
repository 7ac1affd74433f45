package mpi

import (
	"fmt"
	"strconv"
)

// family is a set of libraries that share an ABI.
type family int

const (
	openMPI family = iota
	mpich
)

// unknown stands for a number that the launcher did not give.
const unknown = -1

// launch is what the environment says of how this process was started.
type launch struct {
	index, count int
	families     []family // whose libraries to try, in order
}

// launchers lists the variables that each launcher sets. An mpirun within a
// Slurm allocation starts its daemons with srun, so it comes first. Slurm's
// SLURM_NTASKS and SLURM_PROCID are no evidence: a batch script has them too.
var launchers = []struct {
	index, count string
	families     []family
}{
	{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", []family{openMPI}},
	{"PMI_RANK", "PMI_SIZE", []family{mpich, openMPI}},
	{"PMIX_RANK", slurmCount, []family{openMPI, mpich}},
	{slurmIndex, slurmCount, []family{mpich, openMPI}},
	{"PALS_RANKID", "PMI_SIZE", []family{mpich}},
	{"PMI_ID", "PMI_SIZE", []family{mpich}},
}

const (
	slurmIndex = "SLURM_PROCID"
	slurmCount = "SLURM_STEP_NUM_TASKS"
	// Step numbers from here up mark the batch script and salloc's shell.
	slurmSpecialSteps = 0xfffffff0
)

func detect(getenv func(string) string) (launch, error) {
	step, _ := strconv.ParseUint(getenv("SLURM_STEP_ID"), 10, 64)
	inStep := getenv(slurmCount) != "" && step < slurmSpecialSteps
	var err error
	number := func(name string, least int) int {
		text := getenv(name)
		if text == "" || !inStep && (name == slurmIndex || name == slurmCount) {
			return unknown
		}
		n, bad := strconv.Atoi(text)
		if bad != nil || n < least {
			err = fmt.Errorf("the launcher's variable %s is %q, not a whole number from %d up", name, text, least)
		}
		return n
	}
	for _, l := range launchers {
		index, count := number(l.index, 0), number(l.count, 1)
		if err != nil || index != unknown || count != unknown && l.count != slurmCount {
			return launch{index, count, l.families}, err
		}
	}
	return launch{count: 1}, nil
}

// confirm refuses a library that does not see the launcher's job. One of the
// wrong family typically makes each process a job of its own.
func (l launch) confirm(library string, index, count int) error {
	if l.count != unknown && count != l.count {
		return fmt.Errorf("the launcher started %d processes, but %s counts %d: %s", l.count, library, count, matchAdvice)
	}
	if l.index >= count {
		return fmt.Errorf("the launcher started this as process %d, but %s sees process %d of %d: %s",
			l.index, library, index, count, matchAdvice)
	}
	return nil
}

const (
	libraryVariable = "WEFT_MPI"
	matchAdvice     = "set " + libraryVariable + " to the path of the launcher's own MPI library, or give srun the right --mpi option"
)

// libraries returns the names to load, in order.
func (l launch) libraries(goos string) (names []string) {
	usual := [...][]string{
		openMPI: {"libmpi.so.40"},
		mpich:   {"libmpi_cray.so.12", "libmpi.so.12", "libmpich.so.12"},
	}
	if goos == "darwin" {
		usual[openMPI] = []string{"libmpi.40.dylib", "/opt/homebrew/lib/libmpi.40.dylib"}
		usual[mpich] = []string{"libmpi.12.dylib", "/opt/homebrew/lib/libmpi.12.dylib"}
	}
	for _, f := range l.families {
		names = append(names, usual[f]...)
	}
	return names
}
