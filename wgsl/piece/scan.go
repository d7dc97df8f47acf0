package piece

import (
	"strings"

	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// A part is a span of the source that reaches the output.
type part struct {
	start, end int32
	kind       kind
	gap        gap // what stands before it
	// afterUnknown says that a hole, or the start of the piece, is earlier on the part's line or right before its gap.
	// The text there may have begun a line comment or a directive, which that line's end would close.
	afterUnknown bool
	afterHole    bool  // a hole is earlier on its line
	rank         int32 // of a local's new name, from 1
}

type kind uint8

const (
	word      kind = iota // a name, a keyword, or a number's digits and letters
	symbol                // one character of punctuation
	hole                  // ${…}, #{…}, {{…}} or {NAME}
	directive             // the rest of a line that is not WGSL, with the lines that continue it
	comment               // one that must stay
	end                   // the end of the piece
)

func (k kind) isCode() bool { return k <= symbol }

// A gap is the blank space and the dropped comments between two parts.
type gap uint8

const (
	noGap gap = iota
	space
	lineBreak
)

// A scanner cuts a piece into parts. It accepts any text.
type scanner struct {
	src   string
	parts []part
	next  part // what is known of the next part
	// strayClose says that a */ closes no comment, so what looked like code before it may be a comment's text.
	strayClose bool
}

func (s *scanner) scan(src string) {
	*s = scanner{src: src, parts: s.parts[:0], next: part{afterUnknown: true}}
	for i := 0; i < len(src); {
		i = s.step(i)
	}
	s.add(end, len(src), len(src))
}

// step reads what starts at an offset, and returns where that ends.
func (s *scanner) step(i int) int {
	src, rest := s.src, s.src[i:]
	if size := syntax.LineBreak(src, i); size > 0 {
		s.next.gap = lineBreak
		return i + size
	}
	if size := blank(rest); size > 0 {
		s.next.gap = max(s.next.gap, space)
		return i + size
	}
	if size := holeLength(rest); size > 0 {
		return s.add(hole, i, i+size)
	}
	switch {
	case strings.HasPrefix(rest, "//"):
		return s.lineComment(i)
	case strings.HasPrefix(rest, "/*"):
		return s.blockComment(i)
	case strings.HasPrefix(rest, "*/"):
		s.strayClose = true
		return s.add(directive, i, s.endOfDirective(i))
	case strings.HasPrefix(rest, "{%"):
		return s.add(directive, i, s.endOfDirective(i))
	case strings.IndexByte("()[]{}<>@:;,.~!=+-*/%&|^", rest[0]) >= 0:
		return s.add(symbol, i, i+1)
	}
	size := wordLength(rest)
	if size == 0 || rest[:size] == "import" {
		return s.add(directive, i, s.endOfDirective(i))
	}
	return s.add(word, i, i+size)
}

// add records a part, and returns its end.
func (s *scanner) add(kind kind, start, end int) int {
	p := s.next
	p.kind, p.start, p.end = kind, int32(start), int32(end)
	sameLine := p.gap != lineBreak
	p.afterHole = p.afterHole && sameLine
	s.parts = append(s.parts, p)

	s.next = part{afterUnknown: p.afterUnknown && sameLine, afterHole: p.afterHole}
	if kind == hole || kind == comment && hasHole(s.src[start:end]) {
		s.next.afterUnknown, s.next.afterHole = true, true
	}
	return end
}

func (s *scanner) lineComment(start int) int {
	end := syntax.EndOfLine(s.src, start)
	text := s.src[start:end]
	switch {
	case strings.HasSuffix(text, `\`): // to a C preprocessor, it goes on in the next line
		return s.add(comment, start, s.endOfDirective(start))
	case end == len(s.src), // it goes on in the next piece
		strings.Contains(text, "/*"), strings.Contains(text, "*/"), // it may be inside a comment that other text opens
		hasHole(text), hasDirective(text):
		return s.add(comment, start, end)
	}
	s.next.gap = max(s.next.gap, space)
	return end
}

func (s *scanner) blockComment(start int) int {
	end, isClosed := syntax.EndOfComment(s.src, start)
	text := s.src[start:end]
	isOneLine := syntax.EndOfLine(text, 0) == len(text)
	// In `${off}/* … // */`, a hole that holds two slashes turns the comment into code.
	isSwitch := !isOneLine && s.next.afterUnknown && s.next.gap != lineBreak && strings.Contains(lastLine(text), "//")
	if !isClosed || isSwitch || strings.HasPrefix(text, "/*!") || hasHole(text) || hasDirective(text) {
		return s.add(comment, start, end)
	}
	s.next.gap = max(s.next.gap, space)
	if !isOneLine {
		s.next.gap = lineBreak
	}
	return end
}

// endOfDirective finds the end of a line. It goes on after a backslash, and inside a hole, a comment or the list of an import.
func (s *scanner) endOfDirective(start int) int {
	src := s.src
	isImport := strings.HasPrefix(strings.TrimPrefix(src[start:], "#"), "import")
	braces, inComment := 0, false
	for i := start; i < len(src); {
		rest, size := src[i:], 1
		switch {
		case rest[0] == '\n' || rest[0] == '\r':
			if src[i-1] != '\\' && braces <= 0 {
				return i
			}
			inComment = false
			if strings.HasPrefix(rest, "\r\n") {
				size = 2
			}
		case strings.HasPrefix(rest, "${"):
			size = holeLength(rest)
		case inComment:
		case strings.HasPrefix(rest, "//"):
			inComment = true
		case strings.HasPrefix(rest, "/*"):
			size, _ = syntax.EndOfComment(rest, 0)
		case isImport && rest[0] == '{':
			braces++
		case isImport && rest[0] == '}':
			braces--
		}
		i += size
	}
	return len(src)
}

// holeLength measures the hole that starts a text, or returns 0.
func holeLength(text string) int {
	if strings.HasPrefix(text, "${") || strings.HasPrefix(text, "#{") {
		return 1 + bracedLength(text[1:])
	}
	// Braces around a mere name, or a path of names, are never WGSL.
	for _, closing := range [...]string{"}", "}}"} {
		if len(text) <= len(closing) || strings.Count(text[:len(closing)], "{") != len(closing) {
			return 0
		}
		inside := text[len(closing):]
		size := 0
		for size < len(inside) && (syntax.IsWordByte(inside[size]) || inside[size] == '.' || inside[size] == ' ') {
			size++
		}
		name := strings.TrimSpace(inside[:size])
		if name != "" && !strings.Contains(name, " ") && syntax.IsName(name) && strings.HasPrefix(inside[size:], closing) {
			return size + 2*len(closing)
		}
	}
	return 0
}

// bracedLength measures from an opening brace to its partner, or to the end. Braces between quotes do not count.
func bracedLength(text string) int {
	depth := 0
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '\'' || c == '"' || c == '`':
			quote = c
		case c == '{':
			depth++
		case c == '}':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func hasHole(comment string) bool {
	return strings.Contains(comment, "${") || strings.Contains(comment, "#{") || strings.Contains(comment, "{{")
}

// hasDirective finds what a preprocessor may act on in a comment, as in `// #include "a"` or `//!include a`.
func hasDirective(comment string) bool {
	for i := 2; i+1 < len(comment); i++ {
		isMarked := comment[i] == '#' && !syntax.IsWordByte(comment[i-1]) || i == 2 && (comment[i] == '!' || comment[i] == ':')
		if isMarked && isLower(comment[i+1]) {
			return true
		}
	}
	return false
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// blank measures the space other than a line break that starts a text, or returns 0.
func blank(text string) int {
	switch {
	case text[0] == ' ' || text[0] == '\t':
		return 1
	case strings.HasPrefix(text, "\u200e"), strings.HasPrefix(text, "\u200f"):
		return len("\u200e")
	}
	return 0
}

func wordLength(text string) int {
	for i := range len(text) {
		if c := text[i]; !syntax.IsWordByte(c) || c >= 0x80 && (blank(text[i:]) > 0 || syntax.LineBreak(text, i) > 0) {
			return i
		}
	}
	return len(text)
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
