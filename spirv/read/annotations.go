package read

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// annotations index names and decorations by their target.
type annotations struct {
	lastAnnotation []uint32 // by id: an index into annotated
	annotated      []annotation
	firstFunction  int
}

type annotation struct {
	inst, previous uint32
	member         uint32 // for OpGroupMemberDecorate
}

func (r *Reader) indexAnnotations() {
	r.lastAnnotation = zeroed(r.lastAnnotation, int(r.in.Bound))
	r.annotated = append(r.annotated[:0], annotation{})
	r.firstFunction = len(r.in.Insts)
	for i := range r.in.Insts {
		in := &r.in.Insts[i]
		switch in.Op {
		case spirv.OpName, spirv.OpMemberName:
			target := r.in.Operands(in)[0]
			if def := r.in.Def(target); def != nil && (!r.SkipNames || def.Op == spirv.OpFunction) {
				r.addAnnotation(target, i, 0)
			}
		case spirv.OpDecorate, spirv.OpDecorateId, spirv.OpDecorateString,
			spirv.OpMemberDecorate, spirv.OpMemberDecorateString, spirv.OpMemberDecorateIdEXT:
			r.addAnnotation(r.in.Operands(in)[0], i, 0)
		case spirv.OpGroupDecorate:
			for _, target := range r.in.Operands(in)[1:] {
				r.addAnnotation(target, i, 0)
			}
		case spirv.OpGroupMemberDecorate:
			for pairs := r.in.Operands(in)[1:]; len(pairs) > 0; pairs = pairs[2:] {
				r.addAnnotation(pairs[0], i, pairs[1])
			}
		case spirv.OpFunction:
			r.firstFunction = i
			return
		}
	}
}

func (r *Reader) addAnnotation(target spirv.ID, inst int, member uint32) {
	r.annotated = append(r.annotated, annotation{uint32(inst), r.lastAnnotation[target], member})
	r.lastAnnotation[target] = uint32(len(r.annotated) - 1)
}

// annotate gives v the names and decorations of an id.
func (r *Reader) annotate(v ir.ID, id spirv.ID) {
	for i := r.lastAnnotation[id]; i != 0; i = r.annotated[i].previous {
		in := &r.in.Insts[r.annotated[i].inst]
		if in.Op == spirv.OpGroupDecorate || in.Op == spirv.OpGroupMemberDecorate {
			r.applyGroup(v, in, r.annotated[i].member)
		} else {
			r.addNote(v, in)
		}
	}
}

func (r *Reader) addNote(v ir.ID, in *spirv.Inst) {
	operands := r.in.Operands(in)[1:]
	if in.Op == spirv.OpDecorate {
		r.m.Decorate(v, operands...)
		return
	}
	r.m.AddNote(v, r.newInst(in.Op, 0, operands, r.in.OperandKinds(in)[1:]))
}

func (r *Reader) applyGroup(v ir.ID, group *spirv.Inst, member uint32) {
	for i := r.lastAnnotation[r.in.Operands(group)[0]]; i != 0; i = r.annotated[i].previous {
		in := &r.in.Insts[r.annotated[i].inst]
		switch {
		case in.Op != spirv.OpDecorate && in.Op != spirv.OpDecorateId && in.Op != spirv.OpDecorateString:
		case group.Op == spirv.OpGroupDecorate:
			r.addNote(v, in)
		case in.Op == spirv.OpDecorateString:
			r.m.AddNote(v, r.m.New(spirv.OpMemberDecorateString, ir.None, nil, append([]uint32{member}, r.in.Operands(in)[1:]...)))
		case in.Op == spirv.OpDecorate:
			r.m.DecorateMember(v, append([]uint32{member}, r.in.Operands(in)[1:]...)...)
		}
	}
}
