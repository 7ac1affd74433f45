package comms

// Strategies says how the collectives work. The zero value chooses by size.
// No strategy changes a result. Those that use MPI's own collectives need
// several processes with one rank each. Elsewhere they are the tree, the ring
// and the direct way.
type Strategies struct {
	Reduce    ReduceStrategy // of AllReduce and Barrier
	Broadcast BroadcastStrategy
	AllToAll  AllToAllStrategy
	AllGather AllGatherStrategy
}

// Force fixes the strategies, for a benchmark. All ranks must force the same.
func (c *Comm) Force(s Strategies) { c.forced = s }

// ReduceStrategy is a way to do [Comm.AllReduce].
type ReduceStrategy int

const (
	// ReduceAuto chooses by size.
	ReduceAuto ReduceStrategy = iota
	// ReduceTree goes up and down a binomial tree, in the fewest messages.
	ReduceTree
	// ReduceButterfly exchanges in pairs, in half the steps of the tree. It is
	// the tree unless the number of ranks is a power of two.
	ReduceButterfly
	// ReduceScatter has each rank combine one segment, and gathers them on a
	// ring. A rank sends under twice the array, however many there are. The
	// Combiner must work element by element.
	ReduceScatter
)

func (s ReduceStrategy) String() string {
	return [...]string{"auto", "tree", "butterfly", "scatter"}[s]
}

// BroadcastStrategy is a way to do [Broadcast].
type BroadcastStrategy int

const (
	// BroadcastAuto chooses by size.
	BroadcastAuto BroadcastStrategy = iota
	// BroadcastTree sends the whole down a binomial tree.
	BroadcastTree
	// BroadcastPipeline sends chunks down a binary tree, one behind the other.
	BroadcastPipeline
	// BroadcastMPI is MPI_Ibcast.
	BroadcastMPI
)

func (s BroadcastStrategy) String() string { return [...]string{"auto", "tree", "pipeline", "mpi"}[s] }

// AllGatherStrategy is a way to do [AllGather].
type AllGatherStrategy int

const (
	// AllGatherAuto chooses by size.
	AllGatherAuto AllGatherStrategy = iota
	// AllGatherRing passes the parts round a ring, so each link carries each once.
	AllGatherRing
	// AllGatherMPI passes only their sizes round, and the parts to MPI_Ialltoallw.
	AllGatherMPI
)

func (s AllGatherStrategy) String() string { return [...]string{"auto", "ring", "mpi"}[s] }

// AllToAllStrategy is a way to do [AllToAll].
type AllToAllStrategy int

const (
	// AllToAllAuto is direct among few ranks, or MPI's for large parts. Among
	// many, small parts take the mesh and large ones go direct.
	AllToAllAuto AllToAllStrategy = iota
	// AllToAllDirect sends one message to every other rank.
	AllToAllDirect
	// AllToAllMesh bundles the parts along the rows of a square of ranks, and
	// then along its columns.
	AllToAllMesh
	// AllToAllMPI sends the sizes direct, and the parts by MPI_Ialltoallw.
	AllToAllMPI
)

func (s AllToAllStrategy) String() string { return [...]string{"auto", "direct", "mesh", "mpi"}[s] }

// The sizes, in bytes, at which the automatic choices change.
const (
	scatterBytes      = 256 << 10 // the least array for ReduceScatter
	segmentBytes      = 2 << 10   // and the least segment
	pipelineBytes     = 512 << 10
	chunkBytes        = 128 << 10
	mpiBroadcastBytes = 128 << 10
	mpiPartBytes      = 256 << 10 // of an all-gather or an all-to-all
	meshRanks         = 16
	meshBytes         = 512 // the largest part that takes the mesh
)
