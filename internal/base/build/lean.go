//go:build lean

package build

// Full is false here; see full.go.
const Full = false
