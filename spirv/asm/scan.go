package asm

import (
	"strconv"
)

// An Error is a fault in assembly text.
type Error struct {
	Offset, Length int // of the offending text, in bytes
	Message        string
}

func (e *Error) Error() string { return "byte " + strconv.Itoa(e.Offset) + ": " + e.Message }

// A token is a word or a quoted string. Its text is empty at the end of the source.
type token struct {
	text   string
	offset int
}

// A scanner splits the source into tokens, and sees two ahead to tell where an instruction starts.
type scanner struct {
	source      string
	at          int
	next, after token
}

func (s *scanner) start(source string) {
	*s = scanner{source: source}
	s.take()
	s.take()
}

func (s *scanner) take() token {
	t := s.next
	s.next, s.after = s.after, s.scan()
	return t
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func (s *scanner) scan() token {
	source, at := s.source, s.at
	for comment := false; at < len(source); at++ {
		if c := source[at]; c == ';' || c == '\n' || c == '\r' {
			comment = c == ';'
		} else if !comment && !isSpace(c) {
			break
		}
	}
	start := at
	for quoted := false; at < len(source); at++ {
		if c := source[at]; c == '"' {
			quoted = !quoted
		} else if c == '\\' && at+1 < len(source) {
			at++
		} else if !quoted && (c == ';' || isSpace(c)) {
			break
		}
	}
	s.at = at
	return token{source[start:at], start}
}

// atInstruction reports whether the operands of the current instruction have ended.
func (s *scanner) atInstruction() bool {
	t := s.next.text
	return t == "" || t[0] == '%' && s.after.text == "=" || len(t) > 2 && t[:2] == "Op" && 'A' <= t[2] && t[2] <= 'Z'
}

func errorAt(t token, message string) *Error { return &Error{t.offset, len(t.text), message} }

// expected reports that t is not what the grammar wants.
func expected(what string, t token) *Error {
	const shown = 40
	found := strconv.Quote(t.text[:min(len(t.text), shown)])
	if t.text == "" {
		found = "the end of the text"
	}
	return errorAt(t, "expected "+what+", found "+found)
}

// unquote gives the contents of a string token, in which a backslash protects the next byte.
func unquote(text string) (string, bool) {
	if text[0] != '"' {
		return "", false
	}
	contents := make([]byte, 0, len(text))
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return string(contents), i == len(text)-1
		}
		if text[i] == '\\' {
			i++
		}
		if i == len(text) || text[i] == 0 {
			break
		}
		contents = append(contents, text[i])
	}
	return "", false
}
