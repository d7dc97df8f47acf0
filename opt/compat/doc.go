// Package compat has no code of its own. The packages below it hold the passes that exist only because build scripts name
// them as spirv-opt's flags. No level runs them, and the lean WebAssembly module leaves them out.
package compat
