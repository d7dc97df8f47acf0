package syntax

// MaxErrors is how many errors are reported for one source.
const MaxErrors = 50

// A Gap is the tokens of a declaration that does not parse, from First up to but not including End.
type Gap struct{ First, End TokenID }

// globalOrGap parses a declaration. If that fails, it records the error, moves to the next declaration and returns zero.
func (p *parser) globalOrGap() NodeID {
	first := p.pos
	var err error
	id := p.tryGlobal(&err)
	if err == nil {
		return id
	}
	p.Errors = append(p.Errors, err.(*Error)) //nolint:errorlint // Catch gives no other type
	p.pos = p.nextDeclaration(first)
	if len(p.Errors) == MaxErrors {
		p.pos = TokenID(len(p.Tokens) - 1)
	}
	p.kind, p.depth, p.elseIfs = p.Tokens[p.pos].Kind, 0, 0
	p.Gaps = append(p.Gaps, Gap{first, p.pos})
	return 0
}

func (p *parser) tryGlobal(err *error) NodeID {
	defer Catch(err)
	return p.global()
}

// nextDeclaration finds the start of the declaration after a faulty one, or the end of the source.
func (p *parser) nextDeclaration(first TokenID) TokenID {
	t := p.afterAttributes(first)
	// What starts with no keyword is often the rest of a function that was closed too early. Its variables are locals.
	kind := p.Tokens[t].Kind
	mayBeLocal := !startsGlobalOnly(kind) && kind != KwVar && kind != KwConst && kind != KwConstAssert
	braces := 0
	for kind != EOF {
		switch kind {
		case LBrace:
			braces++
		case RBrace:
			braces--
		}
		start := t + 1
		t = p.afterAttributes(start)
		kind = p.Tokens[t].Kind
		isOuter := braces <= 0 && !mayBeLocal
		if startsGlobalOnly(kind) || kind == KwVar && t > start || isOuter && (kind == KwVar || kind == KwConst || kind == KwConstAssert) {
			return start
		}
	}
	return t
}

func startsGlobalOnly(k TokenKind) bool {
	return k == KwFn || k == KwStruct || k == KwAlias || k == KwOverride
}

// afterAttributes skips what looks like attributes. One whose parenthesis is not closed ends at the next keyword, brace or attribute.
func (p *parser) afterAttributes(t TokenID) TokenID {
	for p.Tokens[t].Kind == At && p.Tokens[t+1].Kind.isWord() {
		t += 2
		for depth := 0; depth > 0 || p.Tokens[t].Kind == LParen; t++ {
			kind := p.Tokens[t].Kind
			if kind == EOF || kind == At || kind == LBrace || kind == RBrace || kind == KwVar || startsGlobalOnly(kind) {
				break
			}
			switch kind {
			case LParen:
				depth++
			case RParen:
				depth--
			}
		}
	}
	return t
}
