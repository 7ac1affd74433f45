package mpi

import (
	"strings"
	"testing"
)

func environment(text string) func(string) string {
	return func(name string) string {
		for word := range strings.FieldsSeq(text) {
			if value, ok := strings.CutPrefix(word, name+"="); ok {
				return value
			}
		}
		return ""
	}
}

func TestDetect(t *testing.T) {
	const srun = "SLURM_PROCID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=3 "
	for text, want := range map[string]struct {
		count int
		first family
	}{
		"":                              {count: 1},
		"SLURM_NTASKS=8 SLURM_PROCID=0": {count: 1},
		"SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=8 SLURM_STEP_ID=4294967290": {count: 1},
		srun:                 {3, mpich},
		srun + "PMIX_RANK=1": {3, openMPI},
		srun + "OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=6": {6, openMPI},
		srun + "PMI_RANK=0 PMI_SIZE=5":                         {5, mpich},
		"PMIX_RANK=2":                                          {unknown, openMPI},
	} {
		got, err := detect(environment(text))
		if err != nil || got.count != want.count || want.count != 1 && got.families[0] != want.first {
			t.Errorf("%q: got %v and %v, want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"PMI_SIZE=many", "OMPI_COMM_WORLD_SIZE=0", "PMIX_RANK=-1"} {
		if _, err := detect(environment(text)); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestSeparateCopiesAreRefused(t *testing.T) {
	for _, l := range []launch{{index: 0, count: 4}, {index: 2, count: unknown}} {
		if l.confirm("libmpi", 0, 1) == nil {
			t.Errorf("%v passes as a job of one", l)
		}
		if err := l.confirm("libmpi", l.index, 4); err != nil {
			t.Error(err)
		}
	}
}
