package check

import (
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// value checks an expression whose value is needed, and so loads from a reference.
func (c *checker) value(id NodeID) Type {
	c.expr(id)
	info := &c.Info[id]
	switch {
	case info.Space != 0:
		if c.has(info.Type, notConstructible) {
			c.fail(id, "cannot read a whole value of type "+c.quoted(info.Type))
		}
		c.access(id, Read)
	case info.Type == Void:
		c.fail(id, c.named(c.Bare(id))+" returns no value")
	}
	return info.Type
}

func (c *checker) expr(id NodeID) {
	if c.exprDepth > MaxExpressionDepth {
		c.failName(id, "expressions nest more than "+strconv.Itoa(MaxExpressionDepth)+" levels deep")
	}
	c.exprDepth++
	switch n := &c.Nodes[id]; n.Kind {
	case syntax.Literal:
		c.literal(id)
	case syntax.Ident:
		c.ident(id)
	case syntax.Call:
		c.call(id)
	case syntax.Index:
		c.index(id)
	case syntax.Member:
		c.member(id)
	case syntax.Unary:
		c.unary(id)
	case syntax.Binary:
		c.binary(id)
	case syntax.Paren:
		c.exprDepth-- // Chromium does not count parentheses, and the parser bounds them
		c.expr(n.A)
		c.Info[id] = c.Info[n.A]
		return
	}
	c.exprDepth--
}

func (c *checker) ident(id NodeID) {
	b := c.lookup(id)
	s, info := &c.Symbols[b.symbol], &c.Info[id]
	info.Type, info.Stage = s.Type, Runtime
	switch s.Kind {
	case syntax.Const:
		info.Stage, info.Value = Constant, s.Value
	case syntax.Override:
		info.Stage = Pipeline
	case syntax.Var:
		if s.Space != Handle {
			info.Space, info.Access = s.Space, s.Access
		}
		if b.symbol < c.Globals {
			c.record(b.symbol, id, 0)
		}
	case syntax.Let, syntax.Param:
	default:
		if b.symbol == 0 && b.typ == Void && b.builtin == 0 {
			c.failName(id, "unknown name "+c.named(id))
		}
		c.failName(id, c.named(id)+" is not a value")
	}
	if c.Nodes[id].A != 0 {
		c.templateArgs(id, 0, 0)
	}
	if s.bypassedBy != 0 {
		c.failName(s.bypassedBy, "this skips the declaration of "+c.named(id)+", which the continuing block uses")
	}
}

// container checks what is indexed or has a member taken. A pointer stands for its reference.
func (c *checker) container(id NodeID) Info {
	c.expr(id)
	info := c.Info[id]
	if t := &c.Types[info.Type]; t.Kind == Pointer {
		return Info{Type: t.Elem, Stage: Runtime, Space: t.Space, Access: t.Access}
	}
	return info
}

func (c *checker) index(id NodeID) {
	n := &c.Nodes[id]
	base := c.container(n.A)
	if kind := c.Types[base.Type].Kind; kind != Vector && kind != Matrix && kind != Array {
		c.fail(id, "cannot index "+c.quoted(base.Type))
	}
	c.integerUpTo(n.B, Runtime, "an index")
	if c.Info[n.B].Stage != Constant && c.has(base.Type, hasAbstract) {
		c.convert(n.A, c.concrete(base.Type))
		base = c.Info[n.A]
	}
	t := &c.Types[base.Type]
	info := Info{Type: t.Elem, Stage: max(base.Stage, c.Info[n.B].Stage), Space: base.Space, Access: base.Access}
	if t.Kind == Vector && base.Space != 0 {
		info.Class = IsComponent
	}
	if c.Info[n.B].Stage == Constant && c.unevaluated == 0 {
		i := c.Int(n.B)
		if i < 0 || t.Count != 0 && i >= int64(t.Count) {
			c.fail(n.B, "index "+strconv.FormatInt(i, 10)+" is out of bounds for "+c.quoted(base.Type))
		}
		if info.Stage == Constant {
			info.Value = c.Element(base.Type, base.Value, int(i))
		}
	}
	c.Info[id] = info
}

func (c *checker) member(id NodeID) {
	base := c.container(c.Nodes[id].A)
	info := Info{Stage: base.Stage, Space: base.Space, Access: base.Access}
	switch c.Types[base.Type].Kind {
	case Vector:
		c.swizzle(id, &base, &info)
	case Struct:
		if i := c.memberIndex(base.Type, id); i >= 0 {
			info.Type = c.ElementType(base.Type, i)
			info.Ref = uint32(i)
			info.Value = c.Element(base.Type, base.Value, i)
		}
	}
	if info.Type == Void {
		c.failName(id, c.quoted(base.Type)+" has no member "+c.named(id))
	}
	c.Info[id] = info
}

// swizzle leaves info without a type if the name selects no components of base.
func (c *checker) swizzle(id NodeID, base, info *Info) {
	name, letters := c.Word(id), "xyzw"
	if name[0] < 'w' {
		letters = "rgba"
	}
	if len(name) > 4 {
		return
	}
	swizzle := Swizzle(len(name) << 8)
	for i := range len(name) {
		component := strings.IndexByte(letters[:base.Type.Rows()], name[i])
		if component < 0 {
			return
		}
		swizzle |= Swizzle(component) << (2 * i)
	}
	info.Type, info.Ref = base.Type.Scalar().Vec(len(name)), uint32(swizzle)
	switch {
	case base.Stage == Constant:
		info.Value = c.nextValue()
		for i := range len(name) {
			c.values = append(c.values, c.values[base.Value+Value(swizzle.At(i))])
		}
	case base.Space != 0 && len(name) == 1:
		info.Class = IsComponent
	case base.Space != 0:
		info.Class = IsSwizzle
	}
}

func (c *checker) unary(id NodeID) {
	n := &c.Nodes[id]
	if n.Op == syntax.And {
		c.expr(n.A)
		ref := &c.Info[n.A]
		if ref.Space == 0 || ref.Class != IsValue {
			c.fail(n.A, "cannot take the address of '"+c.Text(n.A)+"'")
		}
		c.Info[id] = Info{Type: c.pointerTo(ref.Type, ref.Space, ref.Access), Stage: Runtime}
		return
	}
	t := c.value(n.A)
	allowed := signed
	switch n.Op {
	case syntax.Star:
		if p := &c.Types[t]; p.Kind == Pointer {
			c.Info[id] = Info{Type: p.Elem, Stage: Runtime, Space: p.Space, Access: p.Access}
			return
		}
		allowed = 0
	case syntax.Bang:
		allowed = bools
	case syntax.Tilde:
		allowed = integers
	}
	if !allowed.has(t.Scalar()) || t.IsMatrix() {
		c.failName(id, "'"+n.Op.String()+"' cannot be applied to "+c.quoted(t))
	}
	c.Info[id] = Info{Type: t, Stage: c.Info[n.A].Stage}
	c.evaluate(id, (*checker).evalUnary)
}

func (c *checker) binary(id NodeID) {
	n := &c.Nodes[id]
	x, y := &c.Info[n.A], &c.Info[n.B]
	c.value(n.A)
	skips := (n.Op == syntax.AndAnd || n.Op == syntax.OrOr) && x.Stage == Constant && x.Type == Bool &&
		(c.Int(n.A) != 0) == (n.Op == syntax.OrOr)
	if skips {
		c.unevaluated++
	}
	c.value(n.B)
	if skips {
		c.unevaluated--
	}
	c.Info[id] = Info{Type: c.operands(id), Stage: max(x.Stage, y.Stage)}
	if skips {
		c.Info[id] = Info{Type: Bool, Value: x.Value}
		return
	}
	c.evaluate(id, (*checker).evalBinary)
}

// operands converts the checked operands of a Binary or an Assign, and returns the operator's type.
func (c *checker) operands(id NodeID) Type {
	n := &c.Nodes[id]
	x, y := c.Info[n.A].Type, c.Info[n.B].Type
	shift := n.Op == syntax.ShiftLeft || n.Op == syntax.ShiftRight
	left := commonScalar(x.Scalar(), y.Scalar())
	right := left
	if shift && scalarConverts(y.Scalar(), U32) {
		left, right = x.Scalar(), U32
	} else if shift {
		left = Void
	}
	if c.Info[n.B].Stage != Constant {
		left = c.concrete(left)
	}
	result := Void
	if left != Void {
		result = operatorType(n.Op, x.With(left), y.With(left))
	}
	if result == Void {
		c.failName(id, "'"+n.Op.String()+"' cannot be applied to "+c.quoted(x)+" and "+c.quoted(y))
	}
	c.convert(n.A, x.With(left))
	c.convert(n.B, y.With(right))
	if left.IsInteger() && c.Info[n.B].Stage == Constant && c.unevaluated == 0 {
		c.checkRightOperand(n, left)
	}
	return result
}

// operatorType returns the type of x op y, which have one scalar, or Void.
func operatorType(op syntax.TokenKind, x, y Type) Type {
	allowed, result := numbers, x
	switch op {
	case syntax.AndAnd, syntax.OrOr:
		allowed, result = bools, Bool
		if x != Bool {
			return Void
		}
	case syntax.EqualEqual, syntax.NotEqual:
		allowed, result = scalars, x.With(Bool)
	case syntax.Less, syntax.LessEqual, syntax.Greater, syntax.GreaterEqual:
		result = x.With(Bool)
	case syntax.And, syntax.Or:
		allowed = integers | bools
	case syntax.Xor, syntax.ShiftLeft, syntax.ShiftRight:
		allowed = integers
	default:
		if x.IsMatrix() || y.IsMatrix() {
			return matrixOperatorType(op, x, y)
		}
		if x.IsScalar() || y.IsScalar() {
			result = max(x, y)
			x, y = result, result
		}
	}
	if x != y || x.IsMatrix() || !allowed.has(x.Scalar()) {
		return Void
	}
	return result
}

func matrixOperatorType(op syntax.TokenKind, x, y Type) Type {
	switch {
	case (op == syntax.Plus || op == syntax.Minus) && x == y:
		return x
	case op != syntax.Star:
	case x.IsScalar() || y.IsScalar():
		return max(x, y)
	case x.IsVector():
		if x.Rows() == y.Rows() {
			return x.Scalar().Vec(y.Columns())
		}
	case x.Columns() != y.Rows():
	case y.IsVector():
		return x.Scalar().Vec(x.Rows())
	default:
		return x.Scalar().Mat(y.Columns(), x.Rows())
	}
	return Void
}

// checkRightOperand rejects a constant that is an error for any integer on the left, such as a divisor of zero.
func (c *checker) checkRightOperand(n *syntax.Node, left Type) {
	for _, y := range c.components(n.B) {
		switch n.Op {
		case syntax.Slash, syntax.Percent:
			if y == 0 {
				c.fail(n.B, "integer division by zero")
			}
		case syntax.ShiftLeft, syntax.ShiftRight:
			if y >= 32 && left != AbstractInt {
				c.fail(n.B, "a shift must be by fewer than 32 bits")
			}
		}
	}
}
