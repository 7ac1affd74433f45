// Package examples tests the programs of docs/tutorial.md. Each directory below it
// is a short program that uses the library.
package examples
