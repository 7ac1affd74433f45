// Package comms runs a job as ranks that exchange messages, arranged on a
// periodic Cartesian grid. Ranks are goroutines, in one process ([NewWorld]) or
// in all that an MPI launcher has started ([NewJob]). Fields and particles use
// this package on their own; most programs see only [Finish].
//
//	world := comms.NewWorld(4, 2) // four ranks on two threads
//	defer world.Close()
//	err := world.Run(func(c *comms.Comm) error {
//		total := []float64{float64(c.Rank())}
//		c.AllReduce(total, comms.Sum)
//		return nil
//	})
package comms
