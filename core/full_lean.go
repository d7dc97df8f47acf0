//go:build lean

package core

const isFullModule = false
