module github.com/shaderopt/shaderopt

go 1.26

require (
	github.com/hack-pad/safejs v0.1.0
	github.com/tetratelabs/wazero v1.12.0
)

require golang.org/x/sys v0.44.0 // indirect

ignore node_modules
