// Package wgsl holds what the WGSL front end, reader and writer share.
package wgsl
