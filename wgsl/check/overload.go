package check

import "strings"

// match is what an overload's T and N stand for in one call.
type match struct {
	scalar Type
	shape  Type // of S, V, M and Q, with the scalar Void
	shaped bool
}

func (c *checker) overload(id NodeID, builtin BuiltinID, count int) Type {
	b, args := &Builtins[builtin], c.Args(id)
	for rest := b.signature; rest != ""; {
		var signature string
		signature, rest, _ = strings.Cut(rest, "|")
		if len(signature) <= count || signature[count] != ':' {
			continue
		}
		m, ok := c.match(signature[:count], args[:count], b.scalars, c.Info[id].Stage)
		if !ok {
			continue
		}
		for i, arg := range args[:count] {
			c.convert(arg, c.letterType(signature[i], m, c.Info[arg].Type))
		}
		switch result := signature[count+1:]; result {
		case "":
			return Void
		case "*":
			return c.resultType(builtin, m, c.Info[args[0]].Type)
		default:
			return c.letterType(result[0], m, Void)
		}
	}
	c.noOverload(id)
	return Void
}

func (c *checker) match(letters string, args []NodeID, allowed scalarSet, stage Stage) (m match, ok bool) {
	m.scalar = AbstractInt
	if allowed == bools || allowed.has(Bool) && c.Info[args[0]].Type.Scalar() == Bool {
		m.scalar = Bool
	}
	for i, arg := range args {
		switch t := c.Info[arg].Type; letters[i] {
		case 'S', 'V', 'M', 'Q':
			if !m.shaped {
				m.shape, m.shaped = t.With(Void), true
			}
			fallthrough
		case 'T', '2', '3', '4':
			m.scalar = commonScalar(m.scalar, t.Scalar())
		case 'A':
			m.scalar = c.Types[c.Types[t].Elem].Elem.Scalar()
		case 'E':
			if t.Scalar() != AbstractInt {
				allowed &^= abstracts
			}
		}
	}
	if allowed != 0 {
		if stage != Constant {
			allowed &^= abstracts
		}
		// The scalars are numbered in the order that the conversion ranks prefer.
		from := m.scalar
		for m.scalar <= F16 && (!allowed.has(m.scalar) || !scalarConverts(from, m.scalar)) {
			m.scalar++
		}
		if m.scalar > F16 {
			return m, false
		}
	}
	for i, arg := range args {
		if t := c.Info[arg].Type; !c.converts(t, c.letterType(letters[i], m, t)) {
			return m, false
		}
	}
	return m, true
}

// letterType returns the type that a letter of a signature stands for, or Void. Some letters stand
// for several, and choose by the type that was given.
func (c *checker) letterType(letter byte, m match, given Type) Type {
	t, ok := m.shape.With(m.scalar), true
	switch letter {
	case 'T':
		return m.scalar
	case '2', '3', '4':
		return m.scalar.Vec(int(letter - '0'))
	case 'b':
		return Bool
	case 'i':
		return I32
	case 'u':
		return U32
	case 'k':
		t, ok = max(given, I32), integers.has(given)
	case 'S':
		ok = !t.IsMatrix()
	case 'V':
		ok = t.IsVector()
	case 'M', 'Q':
		ok = t.IsMatrix() && (letter == 'M' || t.Rows() == t.Columns())
	case 'B':
		t = t.With(Bool)
	case 'E':
		t = t.With(I32)
		if m.scalar == AbstractFloat {
			t = t.With(AbstractInt)
		}
	default:
		t, ok = given, c.pointsTo(letter, &c.Types[given])
	}
	if !ok {
		return Void
	}
	return t
}

func (c *checker) pointsTo(letter byte, p *TypeInfo) bool {
	switch elem := &c.Types[p.Elem]; {
	case p.Kind != Pointer:
		return false
	case letter == 'A':
		return elem.Kind == Atomic && p.Access == ReadWrite
	case letter == 'R':
		return elem.Kind == Array && elem.traits&hasRuntimeSize != 0
	case letter == 'U':
		return elem.Kind == Buffer
	default:
		return p.Space == Workgroup && (elem.Kind == Atomic || elem.traits&notConstructible == 0)
	}
}

func (c *checker) resultType(builtin BuiltinID, m match, first Type) Type {
	switch builtin {
	case Transpose:
		return m.scalar.Mat(first.Rows(), first.Columns())
	case WorkgroupUniformLoad:
		t := c.Types[first].Elem
		if c.Types[t].Kind == Atomic {
			return c.Types[t].Elem
		}
		return t
	}
	return c.resultOf(builtin, m.shape.With(m.scalar))
}
