package core

import (
	"errors"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
)

// An ErrorKind says whose fault an error is.
type ErrorKind string

// The kinds of error.
const (
	BadInput  ErrorKind = "input"     // the shader is invalid, past a limit, or cannot be translated
	BadUsage  ErrorKind = "usage"     // an option is unknown or has a bad value
	Cancelled ErrorKind = "cancelled" // [Options.Cancelled] returned true
	Internal  ErrorKind = "internal"  // a fault in shaderopt
)

// An Error is the failure of an operation. It has at least one diagnostic.
//
//ts:inline
type Error struct {
	Kind        ErrorKind    `json:"kind"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

func (e *Error) Error() string {
	lines := make([]string, len(e.Diagnostics))
	for i, d := range e.Diagnostics {
		lines[i] = d.String()
	}
	return strings.Join(lines, "\n")
}

// NewError is an error that has no place in a shader.
func NewError(kind ErrorKind, message string) *Error {
	return &Error{kind, []Diagnostic{{Severity: SeverityError, Message: message}}}
}

// AsError is err as an *Error. One that is not already is bad input.
func AsError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if e, ok := errors.AsType[*spirv.Error](err); ok {
		return &Error{BadInput, []Diagnostic{{Severity: SeverityError, Message: e.Message, Offset: e.Offset, Length: 1}}}
	}
	return NewError(BadInput, err.Error())
}

// textError is bad input at a range of bytes in source.
func textError(source []byte, offset, length int, message string) *Error {
	return &Error{BadInput, []Diagnostic{textDiagnostic(source, offset, length, SeverityError, message)}}
}

// guard is deferred by every operation. It makes *err an *Error, also after a panic.
func guard(err *error) {
	switch fault := recover().(type) {
	case nil:
		if *err != nil {
			*err = AsError(*err)
		}
	case *Error:
		*err = fault
	case error:
		*err = internalError(fault.Error())
	case string:
		*err = internalError(fault)
	default:
		*err = internalError("unknown cause")
	}
}

func internalError(cause string) *Error {
	return NewError(Internal, "internal fault: "+cause+"; please report this with the shader")
}
