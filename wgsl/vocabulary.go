package wgsl

// A Vocabulary is the set of predeclared names that the text of a library may mention: those that its source did.
// The code that it is joined to may declare any other, and the library would then silently use that declaration.
// A nil Vocabulary allows every name.
type Vocabulary map[string]bool

// Has reports whether a predeclared name may be mentioned.
func (v Vocabulary) Has(name string) bool { return v == nil || v[name] }
