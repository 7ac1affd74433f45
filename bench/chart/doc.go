// Package chart draws benchmark results: rooflines, and rates against size.
//
//	err := chart.Write(file, "AMD EPYC", results)
package chart
