// Package target holds what the optimizer believes about the place where a shader will run: what instructions cost on
// a GPU, every budget and limit of the passes, and what each output language requires. Passes keep no number of their own.
package target

// A Target is the language that a module will be written in, wherever it came from.
type Target uint8

// The targets.
const (
	SPIRV Target = iota
	WGSL
)

// AnalysesUniformity reports whether the target refuses a barrier or a derivative unless a coarse analysis of its own
// can see that all invocations reach it. Passes must then keep uniform values visibly so.
func (t Target) AnalysesUniformity() bool { return t == WGSL }

// CarriesLoopControls reports whether a request to unroll a loop can be passed on to the driver.
func (t Target) CarriesLoopControls() bool { return t == SPIRV }

// MixesSignedness reports whether an integer operation may take operands of either signedness. If not, a cast that a pass
// dropped would only have to be written again.
func (t Target) MixesSignedness() bool { return t == SPIRV }

// NestsExpressions reports whether the output is text, in which a path that two uses share is shorter written once.
func (t Target) NestsExpressions() bool { return t == WGSL }

// IsDownloaded reports whether a page fetches the output and compiles it while its visitor waits, so that size matters even for speed.
func (t Target) IsDownloaded() bool { return t == WGSL }
