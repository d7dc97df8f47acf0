package core

import "github.com/shaderopt/shaderopt/reflect"

// A Result is an optimized shader and what was done to it.
//
//ts:name Result<C = string | Uint32Array<ArrayBuffer>>
type Result struct {
	Code     []byte   `json:"-" ts:"C"`
	Language Language `json:"language" ts:"Language"`
	Stats    Stats    `json:"stats"`
	// Remarks say what was done to each loop, or why not.
	Remarks  []Remark     `json:"remarks"`
	Warnings []Diagnostic `json:"warnings"`
	// Renames lists the WGSL names that changed.
	Renames []Rename `json:"renames"`
	// MovedBindings lists the resources that a translation had to bind elsewhere.
	MovedBindings []MovedBinding `json:"movedBindings"`
	// InterfaceChanges lists all else that a translation or linking has changed for the host.
	InterfaceChanges []InterfaceChange `json:"interfaceChanges"`
	// RequiredFeatures and RequiredLimits are what requestDevice must ask for. They are empty for SPIR-V.
	RequiredFeatures []reflect.Feature `json:"requiredFeatures" ts:"Feature[]"`
	RequiredLimits   reflect.Limits    `json:"requiredLimits" ts:"Readonly<RequiredLimits>"`
	// Missing lists the names to pin or expect that the shader lacks, under [Options.SkipMissing].
	Missing []string `json:"missing"`
	// Costs has an entry for each entry point, under [Options.Cost].
	Costs []CostChange `json:"costs"`
	// SourceMap is present under [Options.SourceMap].
	SourceMap *SourceMap `json:"sourceMap,omitempty"`
	// Trace has an entry for each pass that ran, under [Options.PrintAll] or [Options.TimeReport].
	Trace []PassTrace `json:"trace"`
}

// Stats measure the input and the output.
type Stats struct {
	InputBytes  int `json:"inputBytes"`
	OutputBytes int `json:"outputBytes"`
	// Fallbacks counts the functions that could not be structured and were carried through unchanged.
	Fallbacks int `json:"fallbacks"`
	// TokensOnly says that [Options.Minify] kept the input's own tokens, because they were shorter than the optimized text.
	TokensOnly bool `json:"tokensOnly"`
	// Holes counts, under [Options.Piece], the holes, the directives, and the paths and conditions of WESL.
	Holes int `json:"holes"`
	// AddedFilters counts the `diagnostic(off, …)` directives that WGSL needed to pass the uniformity analysis.
	AddedFilters int `json:"addedFilters"`
	// Retries counts the WGSL results that a browser would have refused, and that were written again in a plainer way.
	Retries int `json:"retries"`
}

// A Remark says what a pass did to a loop, or why it did nothing.
type Remark struct {
	Pass     string `json:"pass"`
	Function string `json:"function"`
	Loop     uint32 `json:"loop"` // the id that the flag --only-loop takes
	Line     int    `json:"line"` // in the source; zero if unknown
	Applied  bool   `json:"applied"`
	Message  string `json:"message"`
}

// A Rename is a declaration's old and new name.
//
//ts:inline
type Rename struct {
	From string `json:"from"` // for a member, "Structure.member"
	To   string `json:"to"`
}

// A Binding is a place for a resource: a descriptor set or bind group, and a number in it.
type Binding struct {
	Group   uint32 `json:"group"`
	Binding uint32 `json:"binding"`
}

// A MovedBinding is a resource that the output expects at a new place.
type MovedBinding struct {
	Name string `json:"name"`
	// Kind is "sampler" if it was split from its image, "push-constant", "element" if it was in an array, or "resource".
	Kind string   `json:"kind" ts:"'sampler' | 'push-constant' | 'element' | 'resource'"`
	From *Binding `json:"from"` // nil for push constants
	// Element says which element of an array it was, or was the sampler of. It counts through all dimensions.
	Element *uint32 `json:"element,omitempty"`
	To      Binding `json:"to"`
}

// An InterfaceChange is something that the host must do differently for the output than for the input.
type InterfaceChange struct {
	Kind     ChangeKind `json:"kind"`
	Name     string     `json:"name"`
	Binding  *Binding   `json:"binding,omitempty"`  // of a resource, in the output
	ID       *uint32    `json:"id,omitempty"`       // of a specialization constant, in the input
	Location *uint32    `json:"location,omitempty"` // of a value that passed between stages
	// Value is a format, the index of an input attachment, or a constant's value or new id.
	Value   string `json:"value,omitempty"`
	Message string `json:"message"`
}

// A ChangeKind says what has changed in an interface.
type ChangeKind string

// The kinds of change.
const (
	ChangeInputAttachment ChangeKind = "input-attachment"
	ChangeTexelBuffer     ChangeKind = "texel-buffer"
	ChangeImageFormat     ChangeKind = "image-format"
	ChangeReadOnlyBuffer  ChangeKind = "read-only-buffer"
	ChangeNewOverride     ChangeKind = "new-override"
	ChangeMergedConstant  ChangeKind = "merged-constant"
	ChangeFixedConstant   ChangeKind = "fixed-constant"
	ChangeRenamedOverride ChangeKind = "renamed-override"
	ChangeRemovedVarying  ChangeKind = "removed-varying"
)

// A PassTrace records one run of a pass.
//
//ts:inline
type PassTrace struct {
	Pass        string `json:"pass"`
	Nanoseconds int64  `json:"nanoseconds"` // under [Options.TimeReport]
	Text        string `json:"text"`        // the program afterwards, under [Options.PrintAll]
}
