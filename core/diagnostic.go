package core

import (
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// A Severity is "error", "warning" or "info".
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityInfo    Severity = "info"
)

// A Diagnostic is a message about a place in a shader, in the shape of WebGPU's GPUCompilationMessage.
// One that has no place has no Length.
type Diagnostic struct {
	Severity Severity `json:"type"`
	Message  string   `json:"message"`
	// Line and Column count from 1, the column in UTF-16 units as browsers do. Both are zero in a binary.
	Line   int `json:"lineNum"`
	Column int `json:"linePos"`
	// Offset and Length count words in a binary. In text they count bytes, after any byte-order mark,
	// except that JavaScript counts the UTF-16 units of a string.
	Offset int `json:"offset"`
	Length int `json:"length"`
	// Source is the text of the line.
	Source string `json:"source"`
	// Shader says which of a pipeline's shaders it is about, counted from 1.
	Shader int `json:"shader,omitempty"`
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
