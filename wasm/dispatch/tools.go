//go:build !lean

package dispatch

// tools are left out of the default module, which is built with the tag "lean".
var tools = []operation{}
