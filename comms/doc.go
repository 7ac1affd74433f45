// Package comms runs a job as ranks that exchange messages, arranged on a
// periodic Cartesian grid. Ranks are goroutines. Fields and particles use this
// package on their own; most programs never see it.
//
//	world := comms.NewWorld(4, 2) // four ranks on two threads
//	defer world.Close()
//	err := world.Run(func(c *comms.Comm) error {
//		total := []float64{float64(c.Rank())}
//		c.AllReduce(total, comms.Sum)
//		return nil
//	})
package comms
