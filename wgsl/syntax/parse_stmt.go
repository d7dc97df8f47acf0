package syntax

// attributed parses optional attributes and what follows them.
func (p *parser) attributed(parse func(*parser) NodeID) NodeID {
	if p.kind != At {
		return parse(p)
	}
	n := Node{Kind: Attributed, Token: p.pos, First: p.pos}
	n.A = p.attributes()
	n.B = parse(p)
	return p.add(n)
}

func (p *parser) block() NodeID { return p.blockEndingWith(0) }

// blockEndingWith parses a block whose last statement may be a Continuing or a BreakIf.
func (p *parser) blockEndingWith(last Kind) NodeID {
	return p.attributed(func(p *parser) NodeID {
		p.nest()
		open := p.expect(LBrace)
		var stmts list
		for p.kind != RBrace {
			if p.accept(Semicolon) {
				continue
			}
			stmt := p.statement()
			p.push(&stmts, stmt)
			if kind := p.Nodes[stmt].Kind; kind == Continuing || kind == BreakIf {
				p.checkLast(stmt, kind == last)
			}
		}
		p.next()
		p.depth--
		return p.add(Node{Kind: Block, Token: open, First: open, A: stmts.head})
	})
}

func (p *parser) checkLast(stmt NodeID, allowed bool) {
	for p.Nodes[stmt].Kind == BreakIf && p.accept(Semicolon) {
	}
	switch {
	case allowed && p.kind == RBrace:
	case p.Nodes[stmt].Kind == Continuing:
		panic(p.ErrorAtToken(p.Nodes[stmt].Token, "'continuing' must be the last statement of a loop"))
	default:
		panic(p.ErrorAt(stmt, "'break if' must be the last statement of a continuing block"))
	}
}

func (p *parser) statement() NodeID {
	n := Node{Token: p.pos, First: p.pos}
	switch p.kind {
	case At, LBrace, KwIf, KwSwitch, KwLoop, KwFor, KwWhile:
		return p.attributed((*parser).compound)
	case KwContinuing:
		p.next()
		n.Kind, n.A = Continuing, p.blockEndingWith(BreakIf)
		return p.add(n)
	case KwBreak:
		p.next()
		n.Kind = Break
		if p.accept(KwIf) {
			n.Kind, n.A = BreakIf, p.expression()
		}
	case KwContinue:
		p.next()
		n.Kind = Continue
	case KwDiscard:
		p.next()
		n.Kind = Discard
	case KwReturn:
		p.next()
		n.Kind = Return
		if p.kind != Semicolon && p.kind != RBrace {
			n.A = p.expression()
		}
	case KwConstAssert:
		p.next()
		n.Kind, n.A = ConstAssert, p.expression()
	default:
		return p.terminate(p.simple("a statement or '}'"))
	}
	return p.terminate(p.add(n))
}

// simple parses what may start a for loop: a declaration or an update.
func (p *parser) simple(what string) NodeID {
	if p.kind == KwVar || p.kind == KwLet || p.kind == KwConst {
		return p.variable(Node{First: p.pos})
	}
	return p.update(what)
}

// update parses an assignment, an increment or a call.
func (p *parser) update(what string) NodeID {
	n := Node{Kind: Assign, Op: Equal, First: p.pos}
	switch p.kind {
	case Underscore:
		p.next()
		n.Token = p.expect(Equal)
		n.B = p.expression()
		return p.add(n)
	case Identifier, Reserved, LParen, Star, And:
	default:
		p.expected(what)
	}
	n.A = p.unary()
	n.Token = p.pos
	switch k := p.kind; {
	case k >= PlusEqual:
		p.next()
		if k != Equal {
			n.Op = k - PlusEqual + Plus
		}
		n.B = p.expression()
	case k == PlusPlus || k == MinusMinus:
		p.next()
		n.Kind, n.Op = Increment, k-PlusPlus+Plus
	case p.Nodes[n.A].Kind == Call:
		n.Kind, n.Op, n.Token = CallStmt, 0, n.First
	default:
		p.expected("'='")
	}
	return p.add(n)
}

// compound parses the statements that may have attributes.
func (p *parser) compound() NodeID {
	n := Node{Token: p.pos, First: p.pos}
	switch p.kind {
	case KwIf:
		p.next()
		n.Kind, n.A = If, p.expression()
		n.B = p.block()
		if p.accept(KwElse) {
			n.C = p.elseClause()
		}
	case KwSwitch:
		p.next()
		n.Kind, n.A = Switch, p.expression()
		n.C = p.attributes()
		p.expect(LBrace)
		var cases list
		for !p.accept(RBrace) {
			p.push(&cases, p.caseClause())
		}
		n.B = cases.head
	case KwLoop:
		p.next()
		n.Kind, n.A = Loop, p.blockEndingWith(Continuing)
	case KwWhile:
		p.next()
		n.Kind, n.B = While, p.expression()
		n.D = p.block()
	case KwFor:
		p.next()
		p.forHeader(&n)
		n.Kind, n.D = For, p.block()
	default:
		return p.block()
	}
	return p.add(n)
}

func (p *parser) elseClause() NodeID {
	if p.kind != KwIf {
		return p.block()
	}
	p.elseIfs++
	if p.elseIfs > MaxNesting {
		p.fail("the chain of 'else if' is longer than browsers accept")
	}
	clause := p.compound()
	p.elseIfs--
	return clause
}

func (p *parser) forHeader(n *Node) {
	p.expect(LParen)
	if p.kind != Semicolon {
		n.A = p.simple("';'")
	}
	p.expect(Semicolon)
	if p.kind != Semicolon {
		n.B = p.expression()
	}
	p.expect(Semicolon)
	if p.kind != RParen {
		n.C = p.update("')'")
	}
	p.expect(RParen)
}

func (p *parser) caseClause() NodeID {
	n := Node{Kind: Case, Token: p.pos, First: p.pos}
	var selectors list
	switch {
	case p.kind == KwDefault:
		p.push(&selectors, p.selector())
	case p.accept(KwCase):
		p.push(&selectors, p.selector())
		for p.accept(Comma) && p.kind != Colon && p.kind != LBrace && p.kind != At {
			p.push(&selectors, p.selector())
		}
	default:
		p.expected("'case', 'default' or '}'")
	}
	p.accept(Colon)
	n.A, n.B = selectors.head, p.block()
	return p.add(n)
}

func (p *parser) selector() NodeID {
	if p.kind != KwDefault {
		return p.expression()
	}
	tok := p.next()
	return p.add(Node{Kind: Default, Token: tok, First: tok})
}
