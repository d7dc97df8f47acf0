package syntax

import (
	"slices"
	"strconv"
)

const (
	// MaxSource is the size in bytes of the largest source.
	MaxSource = 16 << 20
	// MaxNesting bounds how deeply braces, brackets and prefix operators nest, as Chromium does.
	// It also bounds a chain of else-ifs.
	MaxNesting = 128
)

// Parse replaces the tree with that of src. An error is an *Error. Under ReportsAll, those in declarations go to Errors instead.
func (t *Tree) Parse(src string) (err error) {
	defer Catch(&err)
	t.Source, t.Decls, t.Errors, t.Gaps = src, 0, nil, nil
	t.Nodes = append(t.Nodes[:0], Node{})
	if len(src) > MaxSource {
		return &Error{Message: "the source is larger than " + strconv.Itoa(MaxSource>>20) + " MiB"}
	}
	t.names.Reset()
	// Room for ordinary code, so that a first use does not copy it again and again.
	l := lexer{src: src, tokens: slices.Grow(t.Tokens[:0], len(src)*2/5), names: &t.names, pending: t.pending}
	l.run()
	t.Tokens, t.Licences, t.pending = l.tokens, l.licences, l.pending
	t.Nodes = slices.Grow(t.Nodes, len(t.Tokens))
	p := parser{Tree: t, kind: t.Tokens[0].Kind}
	t.Decls = p.module()
	return nil
}

type parser struct {
	*Tree
	pos     TokenID
	kind    TokenKind // of the token at pos
	depth   int
	elseIfs int
}

// next consumes the current token, which is not EOF.
func (p *parser) next() TokenID {
	p.pos++
	p.kind = p.Tokens[p.pos].Kind
	return p.pos - 1
}

func (p *parser) accept(k TokenKind) bool {
	if p.kind != k {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(k TokenKind) TokenID {
	if p.kind != k {
		p.missing(k)
	}
	return p.next()
}

// missing fails for the lack of a token. A semicolon belongs right after the token before, which may be on an earlier line.
func (p *parser) missing(k TokenKind) {
	message := p.expectation("'" + k.String() + "'")
	if k == Semicolon {
		panic(&Error{Offset: int(p.Tokens[p.pos-1].End), Message: message})
	}
	p.fail(message)
}

func (p *parser) expected(what string) { p.fail(p.expectation(what)) }

func (p *parser) expectation(what string) string {
	found := "'" + p.TokenText(p.pos) + "'"
	switch p.kind {
	case EOF:
		found = EOF.String()
	case TemplateOpen:
		found = "a template list"
	}
	return "expected " + what + ", found " + found
}

func (p *parser) fail(message string) { panic(p.ErrorAtToken(p.pos, message)) }

func (p *parser) name() TokenID {
	if p.kind == Reserved {
		p.fail("'" + p.TokenText(p.pos) + "' is a reserved word")
	}
	if p.kind != Identifier {
		p.expected("a name")
	}
	return p.next()
}

func (p *parser) nest() {
	p.depth++
	if p.depth > MaxNesting {
		p.tooDeep()
	}
}

//go:noinline
func (p *parser) tooDeep() { p.fail("nested more than " + strconv.Itoa(MaxNesting) + " levels deep") }

// add stores a node that ends with the token just consumed.
func (p *parser) add(n Node) NodeID {
	n.Last = p.pos - 1
	p.Nodes = append(p.Nodes, n)
	return NodeID(len(p.Nodes) - 1)
}

// terminate consumes the semicolon that ends a node.
func (p *parser) terminate(id NodeID) NodeID {
	p.Nodes[id].Last = p.expect(Semicolon)
	return id
}

type list struct{ head, tail NodeID }

func (p *parser) push(l *list, id NodeID) {
	if l.head == 0 {
		l.head = id
	} else {
		p.Nodes[l.tail].Next = id
	}
	l.tail = id
}

// commaList parses items up to and including end. A trailing comma is allowed.
func (p *parser) commaList(end TokenKind, item func(*parser) NodeID) NodeID {
	var items list
	for p.kind != end {
		p.push(&items, item(p))
		if !p.accept(Comma) {
			break
		}
	}
	p.expect(end)
	return items.head
}

func (p *parser) module() NodeID {
	var decls list
	for p.kind == KwEnable || p.kind == KwRequires || p.kind == KwDiagnostic {
		p.push(&decls, p.directive())
	}
	for p.kind != EOF {
		switch {
		case p.accept(Semicolon):
		case !p.ReportsAll:
			p.push(&decls, p.global())
		default:
			if id := p.globalOrGap(); id != 0 {
				p.push(&decls, id)
			}
		}
	}
	return decls.head
}

func (p *parser) directive() NodeID {
	n := Node{Kind: Enable, Token: p.pos, First: p.pos}
	if p.accept(KwDiagnostic) {
		p.expect(LParen)
		n.Kind, n.A = Diagnostic, p.commaList(RParen, (*parser).expression)
		return p.terminate(p.add(n))
	}
	if p.kind == KwRequires {
		n.Kind = Requires
	}
	p.next()
	if p.kind == Semicolon {
		p.expected("a name")
	}
	n.A = p.commaList(Semicolon, (*parser).ident)
	return p.add(n)
}

func (p *parser) global() NodeID {
	n := Node{First: p.pos}
	n.A = p.attributes()
	switch p.kind {
	case KwFn:
		return p.function(n)
	case KwVar, KwOverride:
		return p.terminate(p.variable(n))
	}
	if n.A != 0 {
		p.expected("'fn', 'var' or 'override' after attributes")
	}
	switch p.kind {
	case KwConst:
		return p.terminate(p.variable(n))
	case KwConstAssert:
		return p.statement()
	case KwAlias:
		p.next()
		n.Kind, n.Token = Alias, p.name()
		p.expect(Equal)
		n.B = p.typeName()
		return p.terminate(p.add(n))
	case KwStruct:
		p.next()
		n.Kind, n.Token = Struct, p.name()
		p.expect(LBrace)
		n.C = p.commaList(RBrace, func(p *parser) NodeID { return p.typedName(Field) })
		return p.add(n)
	case KwEnable, KwRequires, KwDiagnostic:
		p.fail("directives must come before all declarations")
	case KwLet:
		p.fail("'let' is not allowed at module scope; use 'const'")
	}
	p.expected("a declaration")
	return 0
}

func (p *parser) attributes() NodeID {
	var attrs list
	for p.kind == At {
		n := Node{Kind: Attribute, First: p.next()}
		if !p.kind.isWord() {
			p.expected("an attribute")
		}
		n.Token = p.next()
		if p.accept(LParen) {
			if p.kind == RParen {
				p.expected("an argument")
			}
			n.A = p.commaList(RParen, (*parser).expression)
		}
		p.push(&attrs, p.add(n))
	}
	return attrs.head
}

func (p *parser) typedName(kind Kind) NodeID {
	n := Node{Kind: kind, First: p.pos}
	n.A = p.attributes()
	n.Token = p.name()
	p.expect(Colon)
	n.B = p.typeName()
	return p.add(n)
}

func (p *parser) typeName() NodeID {
	if p.kind != Identifier && p.kind != Reserved {
		p.expected("a type")
	}
	return p.ident()
}

func (p *parser) function(n Node) NodeID {
	p.next()
	n.Kind, n.Token = Func, p.name()
	p.expect(LParen)
	n.C = p.commaList(RParen, func(p *parser) NodeID { return p.typedName(Param) })
	if p.accept(Arrow) {
		result := Node{Kind: Result, Token: p.pos, First: p.pos}
		result.A = p.attributes()
		result.B = p.typeName()
		n.B = p.add(result)
	}
	n.D = p.block()
	return p.add(n)
}

// variable parses a var, let, const or override, without its semicolon.
func (p *parser) variable(n Node) NodeID {
	switch p.Tokens[p.next()].Kind {
	case KwVar:
		n.Kind, n.D = Var, p.templateList()
	case KwLet:
		n.Kind = Let
	case KwConst:
		n.Kind = Const
	default:
		n.Kind = Override
	}
	n.Token = p.name()
	if p.accept(Colon) {
		n.B = p.typeName()
	}
	if p.kind == Equal || n.Kind == Let || n.Kind == Const {
		p.expect(Equal)
		n.C = p.expression()
	}
	return p.add(n)
}
