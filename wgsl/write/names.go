package write

import (
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// names hands out identifiers. None of them shadows another.
type names struct {
	syntax.Names
	uses        []wordUse     // by name
	members     []syntax.Name // what value.members indexes
	scope       []syntax.Name // the locals that are visible
	temporaries int
}

type wordUse struct {
	known, visible bool
	repeats        uint32 // the last suffix that made another name of this word
}

// word returns zero for an empty text.
func (n *names) word(text string) syntax.Name {
	if text == "" {
		return 0
	}
	name := n.Intern(text)
	if int(name) == len(n.uses) {
		n.uses = append(n.uses, wordUse{})
	}
	return name
}

// decoded is the word in a literal string.
func (n *names) decoded(literal []uint32) syntax.Name {
	var buffer [64]byte
	return n.word(string(spirv.AppendText(buffer[:0], literal)))
}

func (n *names) numbered(word []byte, separator string, number int) syntax.Name {
	var buffer [64]byte
	return n.word(string(strconv.AppendInt(append(append(buffer[:0], word...), separator...), int64(number), 10)))
}

// unique makes an identifier from a word, which is changed if it is not allowed. A global also avoids the
// locals that have gone out of scope.
func (n *names) unique(word syntax.Name, global, allowed bool) syntax.Name {
	name := word
	for !allowed || n.uses[name].visible || global && n.uses[name].known {
		n.uses[word].repeats++
		name, allowed = n.numbered(n.Spelling(word), "_", int(n.uses[word].repeats)), true
	}
	n.uses[word].known = true
	n.uses[name] = wordUse{known: true, visible: true}
	return name
}

// leave ends the scope of all but the first locals.
func (n *names) leave(kept int) {
	for _, name := range n.scope[kept:] {
		n.uses[name] = wordUse{known: true}
	}
	n.scope = n.scope[:kept]
}

// mayDeclare reports whether a word is a name that hides nothing which the text might need. A fixed one may hide anything.
func (w *Writer) mayDeclare(name syntax.Name, fixed bool) bool {
	word := string(w.names.Spelling(name))
	if fixed || !check.IsPredeclared(word) {
		return w.names.IsIdentifier(name)
	}
	builtin := check.BuiltinNamed(word)
	return builtin != 0 && !w.translator.calls[builtin]
}

func (w *Writer) sourceName(v ir.ID) syntax.Name {
	return w.names.decoded(w.m.Lits(w.m.Note(v, spirv.OpName)))
}

func (w *Writer) spell(name syntax.Name) { w.out = append(w.out, w.names.Spelling(name)...) }

//go:noinline
func (w *Writer) name(v ir.ID) { w.spell(w.values.at(v).name) }

// nameModule names all that is at module scope, starting with what must not change.
func (w *Writer) nameModule() {
	m, n := w.m, &w.names
	n.Reset()
	n.uses = append(n.uses[:0], wordUse{})
	n.members = append(n.members[:0], 0)
	n.scope = n.scope[:0]
	w.nameOriginals()
	for i, entry := range w.program.EntryPoints {
		w.values.at(entry.Function).entry = uint32(i + 1)
		if w.values.at(entry.Function).name == 0 {
			w.nameDeclaration(entry.Function, n.word(entry.Name), true)
		}
	}
	for _, o := range w.program.Overrides {
		if w.values.at(o.Constant).name == 0 {
			w.nameDeclaration(o.Constant, n.word(o.Name), !o.MayRename)
		}
	}
	for _, list := range [...][]ir.ID{w.program.Resources, m.Globals, m.Functions} {
		for _, v := range list {
			if w.values.at(v).name == 0 && (m.Op(v) == spirv.OpFunction || m.Op(v) == spirv.OpVariable && !isTable(m, v)) {
				w.nameDeclaration(v, w.sourceName(v), w.program.Library)
			}
		}
	}
	for _, t := range w.program.Structs {
		w.needStructs(t)
	}
	for _, v := range w.program.Resources {
		w.needStructs(m.Pointee(v))
	}
}

// needStructs names the structures in a type when it is first mentioned, and lists them, inner ones first.
func (w *Writer) needStructs(t ir.ID) {
	switch w.m.Op(t) {
	case spirv.OpTypeArray, spirv.OpTypeRuntimeArray:
		w.needStructs(w.m.Arg(t, 0))
	case spirv.OpTypeStruct:
		if w.values.at(t).declared {
			return
		}
		for _, member := range w.m.Args(t) {
			w.needStructs(member)
		}
		w.nameDeclaration(t, w.sourceName(t), w.program.Library)
		w.need(t, &w.structs)
	}
}

func (w *Writer) nameDeclaration(v ir.ID, word syntax.Name, fixed bool) {
	if word == 0 {
		w.nameGlobal(v, unnamed(w.m.Op(v)))
		return
	}
	n := &w.names
	name := n.unique(word, true, w.mayDeclare(word, fixed))
	w.values.at(v).name = name
	if name != word {
		w.Renames = append(w.Renames, wgsl.Rename{From: string(n.Spelling(word)), To: string(n.Spelling(name))})
	}
}

func unnamed(op spirv.Op) string {
	switch op {
	case spirv.OpFunction:
		return "helper"
	case spirv.OpTypeStruct:
		return "Struct"
	}
	return "global"
}

func (w *Writer) nameGlobal(v ir.ID, word string) {
	w.values.at(v).name = w.names.unique(w.names.word(word), true, true)
}

func (w *Writer) nameMembers(t ir.ID) {
	m, n, first := w.m, &w.names, len(w.names.members)
	w.values.at(t).members = uint32(first)
	n.members = append(n.members, make([]syntax.Name, m.NumArgs(t))...)
	for note := m.At(t).Notes; note != ir.None; note = m.Next(note) {
		if m.Op(note) == spirv.OpMemberName {
			n.members[first+int(m.Lit(note, 0))] = n.decoded(m.Lits(note)[1:])
		}
	}
}

func (w *Writer) memberName(t ir.ID, member uint32) syntax.Name {
	if w.values.at(t).members == 0 {
		w.nameMembers(t)
	}
	return w.names.members[w.values.at(t).members+member]
}

// declareLocal writes a new name for v, after what the source called another value, if it can.
func (w *Writer) declareLocal(v, after ir.ID) {
	n, word := &w.names, syntax.Name(0)
	if !w.Compact || w.m.Op(v) == ir.OpParam && w.values.at(v).variable == ir.None {
		word = w.suggestion(after)
	}
	allowed := word == 0 || w.mayDeclare(word, false)
	if word == 0 {
		n.temporaries++
		word = n.numbered(nil, "v", n.temporaries)
	}
	name := n.unique(word, false, allowed)
	n.scope = append(n.scope, name)
	w.values.at(v).name, w.values.at(v).declared = name, true
	w.spell(name)
}

// suggestion is a value's name, or that of the member that it was read from, or zero.
func (w *Writer) suggestion(v ir.ID) syntax.Name {
	m, word := w.m, w.sourceName(v)
	if word != 0 || m.Op(v) != spirv.OpLoad || !ir.IsAccessChain(m.Op(m.Arg(v, 0))) {
		return word
	}
	chain := m.Args(m.Arg(v, 0))
	t := m.Pointee(chain[0])
	for _, index := range chain[1:] {
		i, _ := m.Bits(index)
		word = 0
		if m.Op(t) == spirv.OpTypeStruct {
			word = w.memberName(t, uint32(i))
		}
		t = m.Part(t, uint32(i))
	}
	return word
}
