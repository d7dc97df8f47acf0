package syntax

// WGSL has no single ladder of precedence: & | ^ << >> take only unary operands, comparisons do not
// chain, and && does not mix with ||.
func (p *parser) expression() NodeID {
	p.nest()
	x := p.unary()
	switch op := p.kind; op {
	case Comma, RParen, RBracket, TemplateClose, Semicolon: // most expressions are one operand
		p.depth--
		return x
	case And, Or, Xor:
		for p.kind == op {
			x = p.binary(x, p.next(), p.unary())
		}
	default:
		x = p.relational(x)
		if op := p.kind; op == AndAnd || op == OrOr {
			for p.kind == op {
				x = p.binary(x, p.next(), p.relational(p.unary()))
			}
		}
	}
	if AndAnd <= p.kind && p.kind <= ShiftRight && p.Nodes[x].Kind == Binary {
		p.fail("mixing '" + p.Nodes[x].Op.String() + "' and '" + p.kind.String() + "' needs parentheses")
	}
	p.depth--
	return x
}

func (p *parser) binary(x NodeID, op TokenID, y NodeID) NodeID {
	return p.add(Node{Kind: Binary, Op: p.Tokens[op].Kind, Token: op, First: p.Nodes[x].First, A: x, B: y})
}

// relational, shift and product continue an expression whose first unary operand is x.
func (p *parser) relational(x NodeID) NodeID {
	x = p.shift(x)
	if p.kind.IsComparison() {
		x = p.binary(x, p.next(), p.shift(p.unary()))
	}
	return x
}

func (p *parser) shift(x NodeID) NodeID {
	if p.kind == ShiftLeft || p.kind == ShiftRight {
		return p.binary(x, p.next(), p.unary())
	}
	for {
		switch p.kind {
		case Star, Slash, Percent:
			x = p.product(x)
		case Plus, Minus:
			x = p.binary(x, p.next(), p.product(p.unary()))
		case MinusMinus: // Chromium reads a--b as a - -b
			x = p.binary(x, p.pos, p.product(p.prefixed(Minus)))
			p.Nodes[x].Op = Minus
		default:
			return x
		}
	}
}

func (p *parser) product(x NodeID) NodeID {
	for p.kind == Star || p.kind == Slash || p.kind == Percent {
		x = p.binary(x, p.next(), p.unary())
	}
	return x
}

// prefixed consumes the current token as the operator op, and then its operand.
func (p *parser) prefixed(op TokenKind) NodeID {
	p.nest()
	tok := p.next()
	x := p.unary()
	p.depth--
	return p.add(Node{Kind: Unary, Op: op, Token: tok, First: tok, A: x})
}

func (p *parser) unary() NodeID {
	first := p.pos
	var x NodeID
	switch k := p.kind; k {
	case Identifier, Reserved:
		x = p.ident()
		if p.accept(LParen) {
			args := p.commaList(RParen, (*parser).expression)
			x = p.add(Node{Kind: Call, Token: first, First: first, A: x, B: args})
		}
	case IntLiteral, FloatLiteral, KwTrue, KwFalse:
		p.next()
		x = p.add(Node{Kind: Literal, Op: k, Token: first, First: first})
	case LParen:
		p.next()
		x = p.expression()
		p.expect(RParen)
		x = p.add(Node{Kind: Paren, Token: first, First: first, A: x})
	case Minus, Bang, Tilde, Star, And:
		return p.prefixed(k)
	case MinusMinus:
		x = p.prefixed(Minus)
		return p.add(Node{Kind: Unary, Op: Minus, Token: first, First: first, A: x})
	default:
		p.expected("an expression")
	}
	for {
		switch p.kind {
		case Period:
			p.next()
			x = p.add(Node{Kind: Member, Token: p.name(), First: first, A: x})
		case LBracket:
			open := p.next()
			index := p.expression()
			p.expect(RBracket)
			x = p.add(Node{Kind: Index, Token: open, First: first, A: x, B: index})
		default:
			return x
		}
	}
}

func (p *parser) ident() NodeID {
	name := p.pos
	if !p.accept(Identifier) {
		p.name() // reports the error
	}
	var args NodeID
	if p.kind == TemplateOpen {
		args = p.templateList()
	}
	return p.add(Node{Kind: Ident, Token: name, First: name, A: args})
}

func (p *parser) templateList() NodeID {
	if !p.accept(TemplateOpen) {
		return 0
	}
	if p.kind == TemplateClose {
		p.expected("a template argument")
	}
	return p.commaList(TemplateClose, (*parser).expression)
}
