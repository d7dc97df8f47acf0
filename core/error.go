package core

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/shaderopt/shaderopt/internal/jsonw"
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
type Error struct {
	Kind        ErrorKind    `json:"kind"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// A Severity is "error", "warning" or "info".
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityInfo    Severity = "info"
)

// A Diagnostic is a message about a place in a shader. One that has no place has no Length.
type Diagnostic struct {
	Severity Severity `json:"type"`
	Message  string   `json:"message"`
	// Line and Column count from 1, the column in UTF-16 units as browsers do. Both are zero in a binary.
	Line   int `json:"lineNum"`
	Column int `json:"linePos"`
	// Offset and Length are in bytes for text, after any byte-order mark, and in words for a binary.
	Offset int `json:"offset"`
	Length int `json:"length"`
	// Source is the text of the line.
	Source string `json:"source"`
}

func (e *Error) Error() string {
	lines := make([]string, len(e.Diagnostics))
	for i, d := range e.Diagnostics {
		lines[i] = d.String()
	}
	return strings.Join(lines, "\n")
}

// Position is "line:column", "word N", or empty.
func (d Diagnostic) Position() string {
	switch {
	case d.Line > 0:
		return strconv.Itoa(d.Line) + ":" + strconv.Itoa(d.Column)
	case d.Length > 0:
		return "word " + strconv.Itoa(d.Offset)
	}
	return ""
}

func (d Diagnostic) String() string {
	text := string(d.Severity) + ": " + d.Message
	if position := d.Position(); position != "" {
		return position + ": " + text
	}
	return text
}

// WriteJSON writes e as encoding/json would.
func (e *Error) WriteJSON(w *jsonw.Writer) {
	jsonw.List(w.Object().Key("kind").String(string(e.Kind)).Key("diagnostics"), e.Diagnostics)
	w.EndObject()
}

// WriteJSON writes d as encoding/json would.
func (d Diagnostic) WriteJSON(w *jsonw.Writer) {
	w.Object().Key("type").String(string(d.Severity)).Key("message").String(d.Message)
	w.Key("lineNum").Int(d.Line).Key("linePos").Int(d.Column).Key("offset").Int(d.Offset).Key("length").Int(d.Length)
	w.Key("source").String(d.Source).EndObject()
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

// textDiagnostic finds the line and column of a range of bytes in source.
func textDiagnostic(source []byte, offset, length int, severity Severity, message string) Diagnostic {
	d := Diagnostic{Severity: severity, Message: message, Line: 1, Column: 1, Offset: offset, Length: length}
	start, end := 0, 0
	for end < len(source) {
		r, size := utf8.DecodeRune(source[end:])
		lineBreak := r >= '\n' && r <= '\r' || r == 0x85 || r == 0x2028 || r == 0x2029
		if lineBreak && end >= offset {
			break
		}
		if lineBreak {
			if r == '\r' && end+1 < len(source) && source[end+1] == '\n' {
				size++
			}
			d.Line, d.Column, start = d.Line+1, 1, end+size
		} else if end < offset {
			d.Column += utf16.RuneLen(r)
		}
		end += size
	}
	d.Source = string(source[start:end])
	return d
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
