package comms

// Strategies says how the collectives work. The zero value chooses by size.
// No strategy changes a result.
type Strategies struct {
	Reduce    ReduceStrategy // of AllReduce and Barrier
	Broadcast BroadcastStrategy
	AllToAll  AllToAllStrategy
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
)

func (s BroadcastStrategy) String() string { return [...]string{"auto", "tree", "pipeline"}[s] }

// AllToAllStrategy is a way to do [AllToAll].
type AllToAllStrategy int

const (
	// AllToAllAuto is direct among few ranks. Among many, small parts take the
	// mesh and large ones go direct.
	AllToAllAuto AllToAllStrategy = iota
	// AllToAllDirect sends one message to every other rank.
	AllToAllDirect
	// AllToAllMesh bundles the parts along the rows of a square of ranks, and
	// then along its columns.
	AllToAllMesh
)

func (s AllToAllStrategy) String() string { return [...]string{"auto", "direct", "mesh"}[s] }

// The sizes, in bytes, at which the automatic choices change.
const (
	scatterBytes  = 256 << 10 // the least array for ReduceScatter
	segmentBytes  = 2 << 10   // and the least segment
	pipelineBytes = 512 << 10
	chunkBytes    = 128 << 10
	meshRanks     = 16
	meshBytes     = 512 // the largest part that takes the mesh
)
