package core

import "github.com/shaderopt/shaderopt/internal/base/jsonw"

// A Result is an optimized shader and what was done to it.
type Result struct {
	Code     []byte       `json:"-"`
	Language Language     `json:"language"`
	Stats    Stats        `json:"stats"`
	Remarks  []Remark     `json:"remarks"`
	Warnings []Diagnostic `json:"warnings"`
	// Renames lists the WGSL names that changed.
	Renames []Rename `json:"renames"`
	// MovedBindings lists the resources that a translation had to bind elsewhere.
	MovedBindings []MovedBinding `json:"movedBindings"`
	// Trace has an entry for each pass that ran, under PrintAll or TimeReport.
	Trace []PassTrace `json:"trace"`
}

// Stats measure the input and the output.
type Stats struct {
	InputBytes  int `json:"inputBytes"`
	OutputBytes int `json:"outputBytes"`
	// Fallbacks counts the functions that could not be structured and were carried through unchanged.
	Fallbacks int `json:"fallbacks"`
	// TokensOnly says that Minify kept the input's own tokens, because they were shorter than the optimized text.
	TokensOnly bool `json:"tokensOnly"`
}

// A Remark says what a pass did to a loop, or why it did nothing.
type Remark struct {
	Pass     string `json:"pass"`
	Function string `json:"function"`
	Loop     uint32 `json:"loop"` // the id that OnlyLoop takes
	Line     int    `json:"line"` // in the source; zero if unknown
	Applied  bool   `json:"applied"`
	Message  string `json:"message"`
}

// A Rename is a declaration's old and new name. A member's old name is "Structure.member".
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// A Binding is a place for a resource: a descriptor set or bind group, and a number in it.
type Binding struct {
	Group   uint32 `json:"group"`
	Binding uint32 `json:"binding"`
}

// A MovedBinding is a resource that the output expects at a new place.
type MovedBinding struct {
	Name string   `json:"name"`
	Kind string   `json:"kind"` // "sampler" if split from its image, "push-constant", or "resource"
	From *Binding `json:"from"` // nil for push constants
	To   Binding  `json:"to"`
}

// A PassTrace records one run of a pass.
type PassTrace struct {
	Pass        string `json:"pass"`
	Nanoseconds int64  `json:"nanoseconds"` // under TimeReport
	Text        string `json:"text"`        // the program afterwards, under PrintAll
}

// WriteJSON writes all but the code.
func (r *Result) WriteJSON(w *jsonw.Writer) {
	w.Object().Key("language").String(r.Language.String())
	r.Stats.WriteJSON(w.Key("stats"))
	jsonw.List(w.Key("remarks"), r.Remarks)
	jsonw.List(w.Key("warnings"), r.Warnings)
	jsonw.List(w.Key("renames"), r.Renames)
	jsonw.List(w.Key("movedBindings"), r.MovedBindings)
	jsonw.List(w.Key("trace"), r.Trace)
	w.EndObject()
}

// WriteJSON writes s as encoding/json would.
func (s Stats) WriteJSON(w *jsonw.Writer) {
	w.Object().Key("inputBytes").Int(s.InputBytes).Key("outputBytes").Int(s.OutputBytes)
	w.Key("fallbacks").Int(s.Fallbacks).Key("tokensOnly").Bool(s.TokensOnly).EndObject()
}

// WriteJSON writes r as encoding/json would.
func (r Remark) WriteJSON(w *jsonw.Writer) {
	w.Object().Key("pass").String(r.Pass).Key("function").String(r.Function).Key("loop").Int(int(r.Loop))
	w.Key("line").Int(r.Line).Key("applied").Bool(r.Applied).Key("message").String(r.Message).EndObject()
}

// WriteJSON writes r as encoding/json would.
func (r Rename) WriteJSON(w *jsonw.Writer) {
	w.Object().Key("from").String(r.From).Key("to").String(r.To).EndObject()
}

// WriteJSON writes b as encoding/json would.
func (b *Binding) WriteJSON(w *jsonw.Writer) {
	if b == nil {
		w.Null()
		return
	}
	w.Object().Key("group").Int(int(b.Group)).Key("binding").Int(int(b.Binding)).EndObject()
}

// WriteJSON writes m as encoding/json would.
func (m MovedBinding) WriteJSON(w *jsonw.Writer) {
	w.Object().Key("name").String(m.Name).Key("kind").String(m.Kind)
	m.From.WriteJSON(w.Key("from"))
	m.To.WriteJSON(w.Key("to"))
	w.EndObject()
}

// WriteJSON writes p as encoding/json would.
func (p PassTrace) WriteJSON(w *jsonw.Writer) {
	w.Object().Key("pass").String(p.Pass).Key("nanoseconds").Int64(p.Nanoseconds).Key("text").String(p.Text).EndObject()
}
