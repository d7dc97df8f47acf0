package core

import (
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/shaderopt/shaderopt/internal/base/jsonw"
)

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

// WriteJSON writes d as encoding/json would.
func (d Diagnostic) WriteJSON(w *jsonw.Writer) {
	w.Object().Key("type").String(string(d.Severity)).Key("message").String(d.Message)
	w.Key("lineNum").Int(d.Line).Key("linePos").Int(d.Column).Key("offset").Int(d.Offset).Key("length").Int(d.Length)
	w.Key("source").String(d.Source).EndObject()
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
