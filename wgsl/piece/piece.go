// Package piece minifies WGSL that is not whole: text that will be joined to other text, preprocessed, or have its
// holes filled. It drops comments and spaces, and renames the locals that nothing unknown can see.
//
// The unknown text may end inside a token, a comment or a directive. So these stay:
//
//	a gap next to a hole or an end, and the lack of one     ${type} x    vec${n}f
//	the line break that follows a hole or the start         ${off ? "//" : ""} f(); ⏎
//	directives, each with its own lines                     #ifdef SHADOWS ⏎
//	comments that hold a hole or a directive                // radius ${r} ⏎
package piece

import (
	"strings"

	"github.com/shaderopt/shaderopt/wgsl"
)

// A Minifier may be used again, and then reuses its memory.
type Minifier struct {
	// WantsMarks asks for Marks, which tie each part of the latest output to its source.
	WantsMarks bool
	Marks      []wgsl.Mark
	// Unknowns counts the holes and directives of the latest piece, outside its comments.
	Unknowns int

	scanner
	renamer
}

// Append adds the short text of a piece.
func (z *Minifier) Append(out []byte, src string) []byte {
	z.scan(src)
	z.renameLocals()
	z.Marks, z.Unknowns = z.Marks[:0], 0
	before := part{kind: end}
	for i, p := range z.parts {
		out = append(out, z.separator(before, p)...)
		if z.WantsMarks && p.kind != end {
			z.Marks = append(z.Marks, wgsl.Mark{Output: int32(len(out)), Input: p.start})
		}
		switch {
		case p.rank != 0:
			out = append(out, z.names.At(int(p.rank-1))...)
		case p.kind.isCode():
			out = append(out, z.text(p)...)
		default:
			out = append(out, strings.ReplaceAll(z.text(p), "\r\n", "\n")...)
		}
		if p.kind == hole || p.kind == directive || z.isWESL(i) {
			z.Unknowns++
		}
		before = p
	}
	z.src = ""
	return out
}

func (s *scanner) text(p part) string { return s.src[p.start:p.end] }

// separator is what must stay of the gap between two parts.
func (s *scanner) separator(before, after part) string {
	isKnown := before.kind.isCode() && after.kind.isCode()
	switch {
	case after.gap == noGap:
		return ""
	case after.gap == lineBreak && (!isKnown || after.afterUnknown):
		return "\n"
	case !isKnown || s.wouldMerge(before, after):
		return " "
	}
	return ""
}

// wouldMerge reports whether two parts of code mean something else with nothing between them.
func (s *scanner) wouldMerge(before, after part) bool {
	a, b := s.src[before.end-1], s.src[after.start]
	switch {
	case (before.kind == word || a == '.') && (after.kind == word || b == '.'):
		return true
	case b == '=':
		return strings.IndexByte("<>=!+-*/%&|^", a) >= 0
	case a == b:
		return strings.IndexByte("<>+-&|/:{", a) >= 0
	case a == '-' && startsNumber(b):
		// The parser of webgpu-utils reads a[0]-1 as two operands.
		return strings.HasSuffix(strings.TrimRight(s.src[:before.start], " \t\r\n"), "]")
	case a == '-':
		return b == '>' || after.kind == word && looksLikeMacro(s.text(after)) // which may become a negative number
	}
	return a == '/' && b == '*' || a == '*' && b == '/' || a == '{' && b == '%'
}

func startsNumber(c byte) bool { return '0' <= c && c <= '9' || c == '.' }

// isWESL reports whether a part starts a path such as a::b, or a condition such as @if(c).
func (s *scanner) isWESL(i int) bool {
	if s.parts[i].kind != symbol {
		return false
	}
	switch next := s.parts[i+1]; s.src[s.parts[i].start] {
	case '@':
		name := s.text(next)
		return name == "if" || name == "elif" || name == "else"
	case ':':
		return next.gap == noGap && s.text(next) == ":"
	}
	return false
}

// looksLikeMacro reports whether a name is in capitals, as those are that a preprocessor or a script replaces.
func looksLikeMacro(name string) bool {
	hasCapital := false
	for i := range len(name) {
		if isLower(name[i]) {
			return false
		}
		hasCapital = hasCapital || 'A' <= name[i] && name[i] <= 'Z'
	}
	return hasCapital
}
