package qcd_test

import (
	"testing"

	"github.com/weft-hpc/weft/internal/mpitest"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

func TestUnderMPI(t *testing.T) {
	mpitest.Run(t,
		"TestLoopsOfTheReferenceField", "TestHeatBathDependsOnNoLayout", "TestMesonEqualsThePlainTrace",
		"TestEverySolverSolvesTheWholeSystem",
	)
}
