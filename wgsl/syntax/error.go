package syntax

import "strconv"

// Error is a message about a span of WGSL source.
type Error struct {
	Offset, Length int // in bytes
	Message        string
}

func (e *Error) Error() string { return "byte " + strconv.Itoa(e.Offset) + ": " + e.Message }

// ErrorAt returns an error that spans a node.
//
//go:noinline
func (t *Tree) ErrorAt(id NodeID, message string) *Error {
	start, end := t.Span(id)
	return &Error{start, end - start, message}
}

// ErrorAtToken returns an error that spans a token.
//
//go:noinline
func (t *Tree) ErrorAtToken(id TokenID, message string) *Error {
	tok := &t.Tokens[id]
	return &Error{int(tok.Start), int(tok.End - tok.Start), message}
}

// Catch, when deferred, turns a panic with an *Error into *err. The parser and its clients stop at
// their first error this way.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	default:
		panic(r)
	}
}
