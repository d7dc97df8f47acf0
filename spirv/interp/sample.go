package interp

import (
	"math"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// A texture has no texels to filter. Sampling gives a triangle wave over a weighted sum of all the
// operands, with weights that the image and the sampler decide. So a result depends on everything
// that could matter on a GPU, and it is continuous, so rounding stays small.
type sampling struct {
	imageOperands
	result, image, coordinate value
	extra                     value // the depth reference, or the component to gather
	variant                   uint64
	axes                      int
	projects                  bool
}

// The kinds of sampling that give unrelated results.
const (
	filters = iota
	compares
	gathers
	gathersCompared
	queriesLevel
)

func (c *compiler) sample(op spirv.Op, result value, words []uint32) {
	s := &sampling{result: result, image: c.value(words[0]), coordinate: c.value(words[1])}
	if s.axes = s.image.image.axes; s.image.image.dim == spirv.DimCube {
		s.axes = 3
	}
	implicit := false
	switch op {
	case spirv.OpImageGather:
		s.variant = gathers
	case spirv.OpImageDrefGather:
		s.variant = gathersCompared
	case spirv.OpImageQueryLod:
		s.variant, implicit = queriesLevel, true
	default: // the eight opcodes count in binary: explicit level, depth reference, projection
		form := op - spirv.OpImageSampleImplicitLod
		implicit, s.variant, s.projects = form&1 == 0, uint64(form>>1&1), form&4 != 0
	}
	if words = words[2:]; s.variant != filters && s.variant != queriesLevel {
		s.extra, words = c.value(words[0]), words[1:]
	}
	if s.imageOperands = c.imageOperands(words); implicit {
		c.meet(s.run)
	} else {
		c.emit(func(t *thread) { s.run(t, nil) })
	}
}

// A wave sums the operands of a sampling for each of four channels.
type wave struct {
	seed      uint64
	phases    [4]float64
	undefined bool
}

func fraction(hash uint64) float64 { return float64(hash>>48) / (1 << 16) }

func (w *wave) add(term int, x float64) {
	weights := Mix(w.seed + uint64(term))
	for i := range w.phases {
		w.phases[i] += float64(x * (0.25 + fraction(weights<<(16*i))))
	}
	w.undefined = w.undefined || math.IsNaN(x) || math.IsInf(x, 0)
}

// read is a cell as a number.
func (w *wave) read(t *thread, at int) float64 {
	if w.undefined = w.undefined || t.undefined[at]; t.scalars[at].Kind == Float {
		return t.float(at)
	}
	return float64(t.signed(at))
}

// run samples. quad is nil unless the level comes from derivatives.
func (s *sampling) run(t *thread, quad *subgroup) {
	if t.undefined[s.image.at] || len(t.Bindings) == 0 {
		t.forget(s.result.at, s.result.cells)
		return
	}
	handle := t.bits[s.image.at]
	w := wave{seed: Mix(Mix(t.Bindings[uint32(handle)].Seed+s.variant) + t.Bindings[handle>>32].Seed)}
	const termsPerOperand = 8
	w.add(0, 1)
	divisor := 1.0
	if s.projects {
		divisor = w.read(t, s.coordinate.at+s.axes)
	}
	for axis := range s.axes {
		w.add(1+axis, sem.Round(w.read(t, s.coordinate.at+axis)/divisor, 32))
		if quad != nil {
			across, down, undefined := quad.slopesOf(t.lane()&^3, s.coordinate.at+axis, func(t *thread) float64 {
				if s.projects {
					return sem.Round(t.float(s.coordinate.at+axis)/t.float(s.coordinate.at+s.axes), 32)
				}
				return t.float(s.coordinate.at + axis)
			})
			reach := math.Abs(across) + math.Abs(down)
			w.add(4, reach/(1+reach))
			w.undefined = w.undefined || undefined
		}
	}
	if s.image.image.arrayed && s.variant != queriesLevel {
		w.add(5, min(max(math.RoundToEven(w.read(t, s.coordinate.at+s.axes)), 0), imageLayers-1))
	}
	if s.extra.shape != nil {
		w.add(6, sem.Round(w.read(t, s.extra.at)/divisor, 32))
	}
	for i, operand := range [...]*value{&s.bias, &s.level, &s.gradX, &s.gradY, &s.offset, &s.minLevel} {
		for lane := 0; operand.shape != nil && lane < operand.cells; lane++ {
			x := w.read(t, operand.at+lane)
			if operand == &s.bias { // every API clamps it, to about this range
				x = min(max(x, -16), float64(float32(15.99)))
			}
			w.add((i+1)*termsPerOperand+lane, x)
		}
	}
	if w.undefined {
		t.forget(s.result.at, s.result.cells)
		return
	}
	holdsDepths := s.variant == filters && t.Bindings[uint32(handle)].Channels == 1
	for i, phase := range w.phases[:s.result.cells] {
		level := min(max(float64(2.25*math.Abs(phase-math.Round(phase)))-0.0625, 0), 1) // real texels are often 0 or 1
		if holdsDepths && i > 0 {
			level = [...]float64{1: 0, 2: 0, 3: 1}[i]
		}
		t.set(s.result.at+i, texelValue(s.result.scalar, level, integerTexels-1), false)
	}
}
