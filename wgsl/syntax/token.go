package syntax

// TokenKind classifies a token.
type TokenKind uint8

// The kinds of token. A '<' or '>' that brackets a template list has a kind of its own.
const (
	EOF TokenKind = iota
	Identifier
	Reserved // a word that WGSL keeps for later
	IntLiteral
	FloatLiteral

	KwAlias
	KwBreak
	KwCase
	KwConst
	KwConstAssert
	KwContinue
	KwContinuing
	KwDefault
	KwDiagnostic
	KwDiscard
	KwElse
	KwEnable
	KwFalse
	KwFn
	KwFor
	KwIf
	KwLet
	KwLoop
	KwOverride
	KwRequires
	KwReturn
	KwStruct
	KwSwitch
	KwTrue
	KwVar
	KwWhile
	Underscore

	LParen
	RParen
	LBracket
	RBracket
	LBrace
	RBrace
	TemplateOpen
	TemplateClose
	At
	Arrow
	Colon
	Comma
	Period
	Semicolon
	Bang
	Tilde
	PlusPlus
	MinusMinus
	AndAnd
	OrOr

	Less
	LessEqual
	Greater
	GreaterEqual
	EqualEqual
	NotEqual

	// The operators that have a compound assignment, then those assignments in the same order.
	Plus
	Minus
	Star
	Slash
	Percent
	And
	Or
	Xor
	ShiftLeft
	ShiftRight
	PlusEqual
	MinusEqual
	StarEqual
	SlashEqual
	PercentEqual
	AndEqual
	OrEqual
	XorEqual
	ShiftLeftEqual
	ShiftRightEqual

	Equal
)

var spellings = [...]string{
	EOF: "the end of the file", Identifier: "a name", Reserved: "a reserved word",
	IntLiteral: "an integer", FloatLiteral: "a number",
	KwAlias: "alias", KwBreak: "break", KwCase: "case", KwConst: "const", KwConstAssert: "const_assert",
	KwContinue: "continue", KwContinuing: "continuing", KwDefault: "default", KwDiagnostic: "diagnostic",
	KwDiscard: "discard", KwElse: "else", KwEnable: "enable", KwFalse: "false", KwFn: "fn", KwFor: "for",
	KwIf: "if", KwLet: "let", KwLoop: "loop", KwOverride: "override", KwRequires: "requires",
	KwReturn: "return", KwStruct: "struct", KwSwitch: "switch", KwTrue: "true", KwVar: "var",
	KwWhile: "while", Underscore: "_",
	LParen: "(", RParen: ")", LBracket: "[", RBracket: "]", LBrace: "{", RBrace: "}",
	TemplateOpen: "<", TemplateClose: ">", At: "@", Arrow: "->", Colon: ":", Comma: ",", Period: ".",
	Semicolon: ";", Bang: "!", Tilde: "~", PlusPlus: "++", MinusMinus: "--", AndAnd: "&&", OrOr: "||",
	Less: "<", LessEqual: "<=", Greater: ">", GreaterEqual: ">=", EqualEqual: "==", NotEqual: "!=",
	Plus: "+", Minus: "-", Star: "*", Slash: "/", Percent: "%", And: "&", Or: "|", Xor: "^",
	ShiftLeft: "<<", ShiftRight: ">>",
	PlusEqual: "+=", MinusEqual: "-=", StarEqual: "*=", SlashEqual: "/=", PercentEqual: "%=",
	AndEqual: "&=", OrEqual: "|=", XorEqual: "^=", ShiftLeftEqual: "<<=", ShiftRightEqual: ">>=",
	Equal: "=",
}

// String spells a keyword or a symbol, and describes any other kind.
func (k TokenKind) String() string { return spellings[k] }

// IsComparison reports whether k is one of < <= > >= == !=.
func (k TokenKind) IsComparison() bool { return Less <= k && k <= NotEqual }

// isWord reports whether tokens of this kind are spelled like a name.
func (k TokenKind) isWord() bool {
	return k == Identifier || k == Reserved || KwAlias <= k && k <= KwWhile
}

// Token is a span of the source.
type Token struct {
	Start, End uint32 // byte offsets
	Name       Name   // for names and keywords
	Kind       TokenKind
}

// TokenID is an index into Tree.Tokens.
type TokenID uint32

// IsName reports whether a word spelled like a name may be declared: it is no keyword and is not
// reserved.
func IsName(word string) bool {
	return classify(word) == Identifier && (len(word) < 2 || word[:2] != "__")
}

func classify(word string) TokenKind {
	for i := 1; i < len(word); i++ {
		if word[i] < '_' && word != "NULL" { // a digit or a capital
			return Identifier
		}
	}
	if len(word) <= len("const_assert") && word[0] >= '_' {
		for k := KwAlias; k <= Underscore; k++ {
			if s := spellings[k]; s[0] == word[0] && s == word {
				return k
			}
		}
	}
	switch word {
	case "NULL", "Self", "abstract", "active", "alignas", "alignof", "as", "asm",
		"asm_fragment", "async", "attribute", "auto", "await", "become", "cast", "catch", "class",
		"co_await", "co_return", "co_yield", "coherent", "column_major", "common", "compile",
		"compile_fragment", "concept", "const_cast", "consteval", "constexpr", "constinit",
		"crate", "debugger", "decltype", "delete", "demote", "demote_to_helper", "do",
		"dynamic_cast", "enum", "explicit", "export", "extends", "extern", "external",
		"fallthrough", "filter", "final", "finally", "friend", "from", "fxgroup", "get", "goto",
		"groupshared", "highp", "impl", "implements", "import", "inline", "instanceof",
		"interface", "layout", "lowp", "macro", "macro_rules", "match", "mediump", "meta", "mod",
		"module", "move", "mut", "mutable", "namespace", "new", "nil", "noexcept", "noinline",
		"nointerpolation", "non_coherent", "noncoherent", "noperspective", "null", "nullptr", "of",
		"operator", "package", "packoffset", "partition", "pass", "patch", "pixelfragment",
		"precise", "precision", "premerge", "priv", "protected", "pub", "public", "readonly",
		"ref", "regardless", "register", "reinterpret_cast", "require", "resource", "restrict",
		"self", "set", "shared", "sizeof", "smooth", "snorm", "static", "static_assert",
		"static_cast", "std", "subroutine", "super", "target", "template", "this", "thread_local",
		"throw", "trait", "try", "type", "typedef", "typeid", "typename", "typeof", "union",
		"unless", "unorm", "unsafe", "unsized", "use", "using", "varying", "virtual", "volatile",
		"wgsl", "where", "with", "writeonly", "yield":
		return Reserved
	}
	return Identifier
}
