//go:build lean

package dispatch

var tools []operation
