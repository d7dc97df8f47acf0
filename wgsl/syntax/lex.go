package syntax

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// lexer splits a source into tokens. In the same pass it finds the template lists: a '<' after a
// name is one if a '>' follows at the same bracket depth, before anything that ends an expression.
type lexer struct {
	src     string
	tokens  []Token
	names   *Names
	pending []candidate
	depth   int32

	licences []string
}

// candidate is a '<' that may yet open a template list.
type candidate struct {
	token TokenID
	depth int32
}

//go:noinline
func (l *lexer) fail(start, end int, message string) {
	panic(&Error{start, min(end, len(l.src)) - start, message})
}

func (l *lexer) run() {
	if err := CheckEncoding(l.src); err != nil {
		panic(err)
	}
	src := l.src
	l.pending, l.depth = l.pending[:0], 0
	i := len(src) - len(strings.TrimPrefix(src, byteOrderMark))
	for i < len(src) {
		c := src[i]
		if c == ' ' || '\t' <= c && c <= '\r' {
			i++
			continue
		}
		tok := Token{Start: uint32(i)}
		switch {
		case c|0x20-'a' < 26:
			var hash uint64
			for ; i < len(src) && asciiWord[src[i]] != 0; i++ {
				hash = hashByte(hash, src[i])
			}
			if l.at(i) < utf8.RuneSelf {
				tok.Name, tok.Kind = l.names.intern(src[tok.Start:i], hash)
			} else {
				tok.Kind, tok.Name, i = l.word(int(tok.Start))
			}
		case c == ',':
			tok.Kind, i = Comma, i+1
		case isDigit(c) || c == '.' && isDigit(l.at(i+1)):
			tok.Kind, i = l.number(i)
		case c == '.':
			tok.Kind, i = Period, i+1
		case c == '_':
			tok.Kind, tok.Name, i = l.word(i)
		case c == '/' && l.at(i+1) == '/':
			i = EndOfLine(src, i)
			continue
		case c == '/' && l.at(i+1) == '*':
			end := l.blockComment(i)
			if src[i+2] == '!' {
				l.licences = append(l.licences, src[i:end])
			}
			i = end
			continue
		case c < utf8.RuneSelf:
			tok.Kind, i = l.symbol(i)
		default:
			r, size := utf8.DecodeRuneInString(src[i:])
			if r == '\u200e' || r == '\u200f' || LineBreak(src, i) > 0 {
				i += size
				continue
			}
			if !startsName(r) {
				l.fail(i, i+size, "invalid character "+strconv.QuoteRuneToASCII(r))
			}
			tok.Kind, tok.Name, i = l.word(i)
		}
		tok.End = uint32(i)
		l.tokens = append(l.tokens, tok)
	}
	var end uint32 // EOF stands right after the last token, where something may be missing
	if n := len(l.tokens); n > 0 {
		end = l.tokens[n-1].End
	}
	l.tokens = append(l.tokens, Token{Start: end, End: end})
}

// CheckEncoding returns an error for a source that is not UTF-8 text, and otherwise nil.
func CheckEncoding(src string) *Error {
	if strings.HasPrefix(src, "\xff\xfe") || strings.HasPrefix(src, "\xfe\xff") {
		return &Error{0, 0, "the text is UTF-16; WGSL must be UTF-8"}
	}
	if i := strings.IndexByte(src, 0); i >= 0 {
		return &Error{i, 1, "null character; WGSL must be UTF-8 text"}
	}
	if utf8.ValidString(src) {
		return nil
	}
	for i, r := range src {
		if r == utf8.RuneError && !strings.HasPrefix(src[i:], "\uFFFD") {
			return &Error{i, 1, "invalid UTF-8"}
		}
	}
	return nil
}

// at returns a byte of the source, or 0 past its end.
func (l *lexer) at(i int) byte {
	if i < len(l.src) {
		return l.src[i]
	}
	return 0
}

// asciiWord is 1 for the bytes that may be in a name.
var asciiWord = [256]uint8{
	'0': 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
	'A': 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
	'_': 1,
	'a': 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
}

func isDigit(c byte) bool    { return c-'0' < 10 }
func isHexDigit(c byte) bool { return isDigit(c) || c|0x20-'a' < 6 }

func startsName(r rune) bool {
	return unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start) && !unicode.Is(unicode.Pattern_Syntax, r)
}

func continuesName(r rune) bool {
	return startsName(r) || unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue)
}

// word reads any name or keyword. The common ones, of ASCII and starting with a letter, have a shortcut in run.
func (l *lexer) word(start int) (TokenKind, Name, int) {
	end := len(l.src)
	for i, r := range l.src[start:] {
		if r < utf8.RuneSelf && asciiWord[r] == 0 || r >= utf8.RuneSelf && !continuesName(r) {
			end = start + i
			break
		}
	}
	if strings.HasPrefix(l.src[start:], "__") {
		l.fail(start, end, "a name cannot start with two underscores")
	}
	name := l.names.Intern(l.src[start:end])
	return l.names.words[name].kind, name, end
}

// number finds the end of a numeric literal. Its value is the checker's business.
func (l *lexer) number(start int) (TokenKind, int) {
	i, kind := start, IntLiteral
	hex := l.at(i) == '0' && l.at(i+1)|0x20 == 'x'
	exponent := byte('e')
	if hex {
		i, exponent = i+2, 'p'
	}
	first := i
	i = l.digits(i, hex)
	count := i - first
	if l.at(i) == '.' {
		end := l.digits(i+1, hex)
		kind, count, i = FloatLiteral, count+end-i-1, end
	}
	if count == 0 {
		l.fail(start, i, "a hexadecimal number needs a digit")
	}
	hasExponent := l.at(i)|0x20 == exponent
	if hasExponent {
		i++
		if c := l.at(i); c == '+' || c == '-' {
			i++
		}
		if !isDigit(l.at(i)) {
			l.fail(start, i, "an exponent needs a digit")
		}
		kind, i = FloatLiteral, l.digits(i, false)
	}
	switch c := l.at(i); {
	case (c == 'i' || c == 'u') && kind == IntLiteral:
		i++
	case (c == 'f' || c == 'h') && (!hex || hasExponent):
		kind, i = FloatLiteral, i+1
	}
	if kind == IntLiteral && !hex && count > 1 && l.at(start) == '0' {
		l.fail(start, i, "an integer cannot have leading zeros")
	}
	return kind, i
}

func (l *lexer) digits(i int, hex bool) int {
	for isDigit(l.at(i)) || hex && isHexDigit(l.at(i)) {
		i++
	}
	return i
}

// LineBreak returns the length of the line break at src[i], or 0.
func LineBreak(src string, i int) int {
	switch c, rest := src[i], src[i:]; {
	case strings.HasPrefix(rest, "\u0085"):
		return 2
	case '\n' <= c && c <= '\r':
		return 1
	case strings.HasPrefix(rest, "\u2028"), strings.HasPrefix(rest, "\u2029"):
		return 3
	}
	return 0
}

// Lines splits a source at WGSL's line breaks. Each line keeps its own.
func Lines(src string) (lines []string) {
	for src != "" {
		end := EndOfLine(src, 0)
		if strings.HasPrefix(src[end:], "\r\n") {
			end += 2
		} else if end < len(src) {
			end += LineBreak(src, end)
		}
		lines = append(lines, src[:end])
		src = src[end:]
	}
	return lines
}

// EndOfLine returns the offset of the first line break from src[i] on, or the length of src.
func EndOfLine(src string, i int) int {
	for ; i < len(src); i++ {
		if c := src[i]; (c <= '\r' || c >= utf8.RuneSelf) && LineBreak(src, i) > 0 {
			break
		}
	}
	return i
}

func (l *lexer) blockComment(start int) int {
	end, isClosed := EndOfComment(l.src, start)
	if !isClosed {
		l.fail(start, start+2, "this comment is never closed")
	}
	return end
}

// EndOfComment returns the offset after the block comment at src[start], or the length of src.
func EndOfComment(src string, start int) (end int, isClosed bool) {
	depth := 0
	for i := start; i+1 < len(src); i++ {
		switch src[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			i++
			if depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(src), false
}

// symbols gives the token that a character is alone, when doubled, and when followed by '='.
var symbols = [utf8.RuneSelf]struct{ alone, doubled, withEqual TokenKind }{
	'(': {alone: LParen}, ')': {alone: RParen}, '[': {alone: LBracket}, ']': {alone: RBracket},
	'{': {alone: LBrace}, '}': {alone: RBrace}, '@': {alone: At}, ':': {alone: Colon},
	';': {alone: Semicolon}, '~': {alone: Tilde},
	'!': {Bang, 0, NotEqual}, '=': {Equal, 0, EqualEqual},
	'+': {Plus, PlusPlus, PlusEqual}, '-': {Minus, MinusMinus, MinusEqual},
	'*': {Star, 0, StarEqual}, '/': {Slash, 0, SlashEqual}, '%': {Percent, 0, PercentEqual},
	'&': {And, AndAnd, AndEqual}, '|': {Or, OrOr, OrEqual}, '^': {Xor, 0, XorEqual},
	'<': {Less, ShiftLeft, LessEqual}, '>': {Greater, ShiftRight, GreaterEqual},
}

func (l *lexer) symbol(i int) (TokenKind, int) {
	c, next := l.src[i], l.at(i+1)
	if n := len(l.pending); c == '>' && n > 0 && l.pending[n-1].depth == l.depth {
		l.tokens[l.pending[n-1].token].Kind = TemplateOpen
		l.pending = l.pending[:n-1]
		return TemplateClose, i + 1
	}
	s := symbols[c]
	kind, end := s.alone, i+1
	switch {
	case next == '=' && s.withEqual != 0:
		kind, end = s.withEqual, i+2
	case next == c && s.doubled != 0:
		kind, end = s.doubled, i+2
		if (kind == ShiftLeft || kind == ShiftRight) && l.at(end) == '=' {
			kind, end = kind+PlusEqual-Plus, end+1
		}
	case c == '-' && next == '>':
		kind, end = Arrow, i+2
	}
	switch kind {
	case EOF:
		l.fail(i, end, "invalid character "+strconv.QuoteRuneToASCII(rune(c)))
	case LParen, LBracket:
		l.depth++
	case RParen, RBracket:
		l.dropCandidates()
		l.depth = max(l.depth-1, 0)
	case AndAnd, OrOr:
		l.dropCandidates()
	case Semicolon, LBrace, Colon, Equal:
		l.pending, l.depth = l.pending[:0], 0
	case Less:
		if n := len(l.tokens); n > 0 && l.tokens[n-1].Kind.isWord() {
			l.pending = append(l.pending, candidate{TokenID(n), l.depth})
		}
	}
	return kind, end
}

// dropCandidates forgets each '<' of the current bracket depth.
func (l *lexer) dropCandidates() {
	for n := len(l.pending); n > 0 && l.pending[n-1].depth >= l.depth; n-- {
		l.pending = l.pending[:n-1]
	}
}
