package verify

import (
	"math"

	"github.com/shaderopt/shaderopt/spirv/interp"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// A style is the kind of values that a trial draws.
type style int

const (
	small     style = iota // small and positive, so that most shaders stay defined
	signed                 // of either sign
	landmarks              // often at or next to a constant that the shader compares against
	large                  // as sizes and resolutions are
	extremes               // now and then at the end of a type's range, infinite, NaN or -0
	plain                  // so few that they are often equal, and often zero
	mixed                  // floats of either sign, and integers that can be counts

	styles = iota
)

// ranges has, by style, the least and greatest integer and float.
var ranges = [styles]struct {
	lowInt, highInt     int64
	lowFloat, highFloat float64
}{
	small:     {1, 7, 0.05, 1},
	signed:    {-8, 16, -2, 2.5},
	landmarks: {0, 9, -1, 2},
	large:     {0, 40, 1, 24},
	extremes:  {0, 12, -2, 2.5},
	plain:     {0, 2, -1, 2},
	mixed:     {0, 16, -2, 2.5},
}

// dice turn a hash into a value of a type.
type dice struct {
	style     style
	landmarks []interp.Constant

	// Huge values are the extremes, and negative integers, which are huge without a sign. Landmarks are
	// never counted among them, since the shader expects those.
	tame       bool // small values take their place
	rolledHuge bool
}

func (d *dice) roll(hash uint64, s interp.Scalar) uint64 {
	width, bounds := int(s.Width), &ranges[d.style]
	special, hash := hash&7, hash>>3
	switch {
	case s.Kind == interp.Bool:
		return hash & 1
	case s.Kind == interp.Pointer:
		return interp.HeapAddress + hash%8*256
	case d.style == extremes && special == 0 && !d.tame:
		d.rolledHuge = true
		return extreme(hash, s)
	case d.style == landmarks && special < 5 && len(d.landmarks) > 0:
		if c := d.landmarks[hash>>8%uint64(len(d.landmarks))]; c.Scalar == s {
			return near(hash&3, c)
		}
	}
	if s.Kind == interp.Int {
		n := bounds.lowInt + int64(hash%uint64(bounds.highInt-bounds.lowInt+1))
		if n < 0 && d.tame {
			n = -n
		}
		d.rolledHuge = d.rolledHuge || n < 0
		return uint64(n) & sem.Mask(width)
	}
	x := bounds.lowFloat + float64(unit(hash)*(bounds.highFloat-bounds.lowFloat))
	if d.style == plain {
		x = math.Floor(2*x) / 2
	}
	return sem.FloatBits(x, width)
}

// unit is a number from 0 up to 1.
func unit(hash uint64) float64 { return float64(uint32(hash)) / (1 << 32) }

// near is a constant, or for two of four choices a neighbour on either side.
func near(choice uint64, c interp.Constant) uint64 {
	step, width := [...]int64{0, 0, -1, 1}[choice], int(c.Width)
	if c.Kind == interp.Float {
		x := sem.Float(c.Bits, width)
		return sem.FloatBits(x+float64(float64(step)*max(math.Abs(x), 0.01))/16, width)
	}
	return (c.Bits + uint64(step)) & sem.Mask(width)
}

func extreme(hash uint64, s interp.Scalar) uint64 {
	width := int(s.Width)
	sign := sem.SignBit(width)
	if s.Kind == interp.Int {
		choices := [...]uint64{sign, sign - 1, sign + 1, sem.Mask(width), sem.Mask(width) - 1, uint64(width), 255, interp.Mix(hash)}
		return choices[hash%uint64(len(choices))] & sem.Mask(width)
	}
	infinity := sem.FloatBits(math.Inf(1), width)
	choices := [...]uint64{0, 0, infinity, infinity - 1, sem.FloatBits(math.NaN(), width), infinity & -infinity, sem.FloatBits(3e4, width)}
	return choices[hash>>1%uint64(len(choices))] | sign*(hash&1)
}
