package write

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A label is the block that exits to a construct or region go to.
type label struct {
	id          spirv.ID // zero until something needs it
	first, last uint32   // its edges

	// For the body of a loop:
	header     spirv.ID
	phis       int // where the header's phis start in the code
	continueAt int // where the OpLoopMerge names the continue target
	closed     bool
}

type edge struct {
	from spirv.ID
	exit ir.ID // whose Args the edge passes
	next uint32
}

func (w *Writer) openLabel(v ir.ID) {
	w.labelIndex.Set(v, uint32(len(w.labels)))
	w.labels = append(w.labels, label{})
}

func (w *Writer) label(v ir.ID) *label { return &w.labels[w.labelIndex.Get(v)] }

func (w *Writer) labelID(v ir.ID) spirv.ID {
	l := w.label(v)
	if l.id == 0 {
		l.id = w.newID()
	}
	return l.id
}

// addEdge records that the current block goes to a label, and returns that label's block.
func (w *Writer) addEdge(to, exit ir.ID) spirv.ID {
	l, index := w.label(to), uint32(len(w.edges))
	w.edges = append(w.edges, edge{from: w.block, exit: exit})
	if l.first == 0 {
		l.first = index
	} else {
		w.edges[l.last].next = index
	}
	l.last = index
	return w.labelID(to)
}

// destination is the block that an exit branches to from the current block.
func (w *Writer) destination(exit ir.ID) spirv.ID {
	to := w.m.Target(exit)
	if l := w.label(to); l.header != 0 && w.takeBackEdge(exit) {
		return l.header
	}
	return w.addEdge(to, exit)
}

func (w *Writer) exit(exit ir.ID) {
	m := w.m
	if m.Target(exit) != w.current {
		w.locate(exit)
		w.branch(w.destination(exit))
		return
	}
	w.leaveHeader()
	w.locate(exit)
	if m.NumArgs(exit) == 0 {
		w.emit(code, spirv.OpReturn)
	} else {
		w.emit(code, spirv.OpReturnValue, w.id(m.Arg(exit, 0)))
	}
}

func (w *Writer) branch(to spirv.ID) {
	w.mergeLoop()
	w.emit(code, spirv.OpBranch, to)
}

// arrive starts the block of a label and gives its joins their values. It reports whether anything gets there.
func (w *Writer) arrive(at ir.ID, plain bool) bool {
	m := w.m
	w.startBlock(w.labelID(at), plain)
	if w.label(at).first == 0 {
		w.emit(code, spirv.OpUnreachable)
		return false
	}
	if l := w.label(at); !plain && l.first == l.last {
		w.onlyFrom = w.edges[l.first].from
	}
	for i, join := 0, m.Next(at); m.IsJoin(join); i, join = i+1, m.Next(join) {
		id, isNew := w.phi(at, i, m.Type(join))
		if w.ids[join] = id; isNew {
			w.annotate(join)
		}
	}
	w.debugNotesOfJoins(at)
	return true
}

// phi joins one argument of a label's edges. If all pass the same value, it dominates and needs no phi.
func (w *Writer) phi(at ir.ID, index int, typ ir.ID) (id spirv.ID, isNew bool) {
	first := len(w.stack)
	w.stack = append(w.stack, 0, 0)
	same := !w.CloseLoops || w.m.Op(at) != ir.OpLoop || w.m.Has(typ, ir.Opaque)
	for e := w.label(at).first; e != 0; e = w.edges[e].next {
		value := w.id(w.m.Arg(w.edges[e].exit, index))
		same = same && (id == 0 || value == id)
		id = value
		w.stack = append(w.stack, value, w.edges[e].from)
	}
	if same {
		w.stack = w.stack[:first]
		return id, false
	}
	typeID := w.id(typ)
	id = w.newID()
	w.stack[first], w.stack[first+1] = typeID, id
	w.encode(code, spirv.OpPhi, first, first, nil)
	return id, true
}

// directExit is a region's exit if the header can branch straight to its label, and otherwise None.
func (w *Writer) directExit(region ir.ID) ir.ID {
	if exit := w.m.Next(region); w.m.Op(exit) == ir.OpExit && w.m.Target(exit) != w.current {
		return exit
	}
	return ir.None
}

func (w *Writer) sameArgs(a, b ir.ID) bool { return slices.Equal(w.m.Args(a), w.m.Args(b)) }
