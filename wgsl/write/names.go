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
	words       []string // what value.name indexes
	uses        map[string]wordUse
	scope       []string // the locals that are visible
	temporaries int
	tree        syntax.Tree // of a declaration that is copied as it is
}

type wordUse struct {
	visible bool
	repeats int // the last suffix that made another name of this word
}

// unique makes an identifier from a word. A global also avoids the locals that have gone out of scope.
func (n *names) unique(word string, global, mayHideBuiltin bool) string {
	name, base := word, n.uses[word]
	for {
		use, known := n.uses[name]
		hides := check.IsPredeclared(name) && !mayHideBuiltin
		if !use.visible && (!global || !known) && !hides && syntax.IsName(name) {
			break
		}
		base.repeats++
		name = word + "_" + strconv.Itoa(base.repeats)
	}
	if name != word {
		n.uses[word] = base
	}
	n.uses[name] = wordUse{visible: true}
	return name
}

// leave ends the scope of all but the first locals.
func (n *names) leave(kept int) {
	for _, name := range n.scope[kept:] {
		n.uses[name] = wordUse{}
	}
	n.scope = n.scope[:kept]
}

func (w *Writer) setName(v ir.ID, name string) {
	w.values[v].name = uint32(len(w.names.words))
	w.names.words = append(w.names.words, name)
}

func (w *Writer) name(v ir.ID) { w.text(w.names.words[w.values[v].name]) }

// nameModule names all that is at module scope, starting with what must not change.
func (w *Writer) nameModule() {
	m, n := w.m, &w.names
	if n.uses == nil {
		n.uses = map[string]wordUse{}
	}
	clear(n.uses)
	n.words, n.scope = append(n.words[:0], ""), n.scope[:0]
	for _, text := range w.program.Verbatim {
		if n.tree.Parse(text) == nil {
			n.uses[n.tree.Word(n.tree.Decls)] = wordUse{visible: true}
		}
	}
	for _, entry := range w.program.EntryPoints {
		w.nameDeclaration(entry.Function, entry.Name, true)
	}
	for _, o := range w.program.Overrides {
		w.nameDeclaration(o.Constant, o.Name, true)
	}
	for _, list := range [...][]ir.ID{w.program.Resources, m.Globals, m.Functions} {
		for _, v := range list {
			if w.values[v].name == 0 && (m.Op(v) == spirv.OpFunction || m.Op(v) == spirv.OpVariable && !isTable(m, v)) {
				w.nameDeclaration(v, m.Name(v), w.program.Library)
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
		if w.values[t].declared {
			return
		}
		for _, member := range w.m.Args(t) {
			w.needStructs(member)
		}
		w.nameDeclaration(t, w.m.Name(t), w.program.Library)
		w.need(t, &w.structs)
	}
}

func (w *Writer) nameDeclaration(v ir.ID, word string, fixed bool) {
	if word == "" {
		w.nameGlobal(v, unnamed(w.m.Op(v)))
		return
	}
	builtin := check.BuiltinNamed(word)
	name := w.names.unique(word, true, fixed || builtin != 0 && !w.translator.calls[builtin])
	if w.setName(v, name); name != word {
		w.Renames = append(w.Renames, wgsl.Rename{From: word, To: name})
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

func (w *Writer) nameGlobal(v ir.ID, word string) { w.setName(v, w.names.unique(word, true, false)) }

func (w *Writer) nameMembers(t ir.ID) {
	m, first := w.m, len(w.names.words)
	w.values[t].members = uint32(first)
	w.names.words = append(w.names.words, make([]string, m.NumArgs(t))...)
	for note := m.At(t).Notes; note != ir.None; note = m.Next(note) {
		if m.Op(note) == spirv.OpMemberName {
			w.names.words[first+int(m.Lit(note, 0))] = spirv.Text(m.Lits(note)[1:])
		}
	}
}

func (w *Writer) memberWord(t ir.ID, member uint32) string {
	if w.values[t].members == 0 {
		w.nameMembers(t)
	}
	return w.names.words[w.values[t].members+member]
}

func (w *Writer) memberName(t ir.ID, member uint32) { w.text(w.memberWord(t, member)) }

// declareLocal writes a new name for v, after what the source called another value, if it can.
func (w *Writer) declareLocal(v, after ir.ID) {
	n, word := &w.names, ""
	if !w.Compact || w.m.Op(v) == ir.OpParam && w.values[v].variable == ir.None {
		word = w.suggestion(after)
	}
	if word == "" {
		n.temporaries++
		word = "v" + strconv.Itoa(n.temporaries)
	}
	builtin := check.BuiltinNamed(word)
	name := n.unique(word, false, builtin != 0 && !w.translator.calls[builtin])
	n.scope = append(n.scope, name)
	w.setName(v, name)
	w.values[v].declared = true
	w.text(name)
}

// suggestion is a value's name, or that of the member that it was read from, or empty.
func (w *Writer) suggestion(v ir.ID) string {
	m := w.m
	if name := m.Name(v); name != "" || m.Op(v) != spirv.OpLoad || !ir.IsAccessChain(m.Op(m.Arg(v, 0))) {
		return name
	}
	chain, word := m.Args(m.Arg(v, 0)), ""
	t := m.Pointee(chain[0])
	for _, index := range chain[1:] {
		i, _ := m.Bits(index)
		if word = ""; m.Op(t) == spirv.OpTypeStruct {
			word = w.memberWord(t, uint32(i))
		}
		t = m.Part(t, uint32(i))
	}
	return word
}
