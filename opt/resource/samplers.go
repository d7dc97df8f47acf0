package resource

import (
	"errors"
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// SplitSamplers turns each combined image sampler, variable or parameter, into an image and a sampler.
// The image is the old variable; the sampler has the same decorations, and so the same binding.
//
//	s = load combined  =>  s = OpSampledImage (load image) (load sampler)
func SplitSamplers(m *ir.Module) error {
	_, err := splitSamplers(m)
	return err
}

// splitSamplers also returns the image and the sampler for each module-level variable that it has split.
func splitSamplers(m *ir.Module) (map[ir.ID][]ir.ID, error) {
	s := splitter{m: m, parts: map[ir.ID][2]ir.ID{}}
	replaced := map[ir.ID][]ir.ID{}
	for _, v := range m.Globals {
		if m.Op(v) == spirv.OpVariable && s.isCombined(m.Type(v)) {
			replaced[v] = []ir.ID{v, s.twin(v)}
		}
	}
	rewrite.ReplaceGlobals(m, replaced)
	for _, f := range m.Functions {
		for _, v := range slices.Collect(m.Inside(f)) {
			if !s.inst(v) {
				return nil, errors.New("a combined image sampler cannot be split where it meets " + m.Op(v).String() + " in " + rewrite.Describe(m, f))
			}
		}
	}
	return replaced, nil
}

type splitter struct {
	m     *ir.Module
	parts map[ir.ID][2]ir.ID // the image and the sampler of a value, or pointers to them, or arrays of them
}

func (s *splitter) isCombined(t ir.ID) bool {
	if s.m.Op(t) == spirv.OpTypePointer {
		t = s.m.Arg(t, 0)
	}
	return s.m.Op(rewrite.Element(s.m, t)) == spirv.OpTypeSampledImage
}

func (s *splitter) splitType(t ir.ID) (image, sampler ir.ID) {
	m := s.m
	if m.Op(t) == spirv.OpTypeSampledImage {
		return m.Arg(t, 0), m.Intern(spirv.OpTypeSampler, ir.None, nil, nil)
	}
	around := func(inner ir.ID) ir.ID {
		return m.Intern(m.Op(t), ir.None, append([]ir.ID{inner}, m.Args(t)[1:]...), m.Lits(t))
	}
	image, sampler = s.splitType(m.Arg(t, 0))
	return around(image), around(sampler)
}

// twin makes v work on images, and returns a copy of it, in no region, that works on samplers.
func (s *splitter) twin(v ir.ID) ir.ID {
	m := s.m
	twin := m.Copy(v)
	m.KeepNotes(twin, func(note ir.ID) bool { return !m.IsDebugNote(note) })
	if name := m.Name(v); name != "" {
		m.SetName(twin, name+"_sampler")
	}
	if m.Type(v) != ir.None {
		image, sampler := s.splitType(m.Type(v))
		m.At(v).Type, m.At(twin).Type = image, sampler
	}
	for i, arg := range m.Args(v) {
		if parts, ok := s.parts[arg]; ok {
			m.Args(v)[i], m.Args(twin)[i] = parts[0], parts[1]
		}
	}
	s.parts[v] = [2]ir.ID{v, twin}
	return twin
}

// double puts an instruction on images and one on samplers in v's place. Where a sampled image
// is wanted, v combines the two.
func (s *splitter) double(v ir.ID) {
	m := s.m
	if m.Op(m.Type(v)) != spirv.OpTypeSampledImage {
		m.InsertBefore(m.Next(v), s.twin(v))
		return
	}
	image := m.Copy(v)
	sampler := s.twin(image)
	m.InsertBefore(v, image)
	m.InsertBefore(v, sampler)
	if m.Op(v) == ir.OpParam {
		m.Move(v, m.Next(v), m.AfterJoins(v))
	}
	rewrite.Turn(m, v, spirv.OpSampledImage, image, sampler)
	m.At(v).Notes, m.At(v).Flags, s.parts[v] = ir.None, m.At(v).Flags&ir.NonUniform, s.parts[image]
}

// inst splits what v makes or takes, and reports whether it could.
func (s *splitter) inst(v ir.ID) bool {
	m := s.m
	isSplit := func(v ir.ID) bool { _, ok := s.parts[v]; return ok }
	switch op, args := m.Op(v), m.Args(v); op {
	case spirv.OpSampledImage:
		// A shadow sampler makes a depth image of a plain one. Its copies stay whole, since their type is not the image's.
		if m.Type(args[0]) == m.Arg(m.Type(v), 0) {
			s.parts[v] = [2]ir.ID{args[0], args[1]}
		}
	case spirv.OpImage:
		if isSplit(args[0]) {
			m.Become(v, s.parts[args[0]][0])
		}
	case spirv.OpVariable, ir.OpParam:
		if s.isCombined(m.Type(v)) {
			if op == ir.OpParam && m.Op(m.Parent(m.Parent(v))) != spirv.OpFunction || len(args) > 0 {
				return false
			}
			s.double(v)
		}
	case spirv.OpLoad, spirv.OpStore, spirv.OpAccessChain, spirv.OpInBoundsAccessChain, spirv.OpCopyObject, spirv.OpCompositeExtract:
		if op == spirv.OpStore && isSplit(args[0]) != isSplit(args[1]) {
			return false
		}
		if isSplit(args[0]) {
			s.double(v)
		}
	case spirv.OpFunctionCall:
		var split []ir.ID
		for _, arg := range args {
			if parts, ok := s.parts[arg]; ok {
				split = append(split, parts[:]...)
				continue
			}
			if m.Op(arg) != spirv.OpFunction && s.isCombined(m.Type(arg)) {
				return false
			}
			split = append(split, arg)
		}
		m.SetArgs(v, split...)
	default:
		takesSampledImages := op != ir.OpExit && op != ir.OpRegion && op != spirv.OpSelect && op != spirv.OpPhi
		return !slices.ContainsFunc(args, func(arg ir.ID) bool {
			return isSplit(arg) && (m.Op(arg) != spirv.OpSampledImage || !takesSampledImages)
		})
	}
	return true
}
