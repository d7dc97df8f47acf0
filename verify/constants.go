package verify

import (
	"maps"
	"slices"

	"github.com/shaderopt/shaderopt/spirv/interp"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// Unpaired stands in [Options.SpecIDs] for a constant that the first module lacks, and so no pipeline sets.
const Unpaired = 1<<32 - 1

// specConstants lists those that either side uses, by A's ids. Where both use one, A's value counts.
func (p *pair) specConstants() map[uint32]interp.Constant {
	constants := map[uint32]interp.Constant{}
	for _, c := range p.programs[1].SpecConstants {
		if id, ok := p.SpecIDs[c.ID]; ok {
			c.ID = id
		}
		if c.ID != Unpaired {
			constants[c.ID] = c.Constant
		}
	}
	for _, c := range p.programs[0].SpecConstants {
		constants[c.ID] = c.Constant
	}
	return constants
}

// compileWithDefaults sets only the constants that have been merged, to B's defaults.
func (p *pair) compileWithDefaults() error {
	if p.upstream != nil {
		if err := p.upstream.compileWithDefaults(); err != nil {
			return err
		}
	}
	if err := p.compile(); err != nil || len(p.Merged) == 0 {
		return err
	}
	p.merged = map[uint32]uint64{}
	for _, c := range p.programs[1].SpecConstants {
		if slices.Contains(p.Merged, c.ID) {
			p.merged[c.ID] = c.Bits
		}
	}
	p.spec = p.merged
	return p.compile()
}

// specFor is the present choice of specialization constants, by one side's ids.
func (p *pair) specFor(side int) map[uint32]uint64 {
	if side == 0 || p.spec == nil {
		return p.spec
	}
	spec := maps.Clone(p.spec)
	for idInB, idInA := range p.SpecIDs {
		delete(spec, idInB)
		if bits, ok := p.spec[idInA]; ok {
			spec[idInB] = bits
		}
	}
	return spec
}

// sampleOtherConstants changes all specialization constants together, and then some at a time, which
// tells apart two that have one default. It returns the first difference.
func (p *pair) sampleOtherConstants() *Report {
	constants := p.specConstants()
	ids := slices.Sorted(maps.Keys(constants))
	if len(ids) == 0 {
		return nil
	}
	if difference := p.sampleWithChanged(ids, constants, maxTrials); difference != nil {
		return difference
	}
	defer func(steps [2]int64) { p.steps = steps }(p.steps)
	// Any two positions in ids differ in some bit, so some round changes each of them without the other.
	const mostHalvings = 4
	for bit := 0; bit < mostHalvings && 1<<bit < len(ids); bit++ {
		var halves [2][]uint32
		for i, id := range ids {
			halves[i>>bit&1] = append(halves[i>>bit&1], id)
		}
		for _, half := range halves {
			if difference := p.sampleWithChanged(half, constants, 2); difference != nil {
				return difference
			}
		}
	}
	return nil
}

func (p *pair) changeConstants(ids []uint32, defaults map[uint32]interp.Constant) error {
	p.spec = map[uint32]uint64{}
	maps.Copy(p.spec, p.merged)
	for _, id := range ids {
		p.spec[id] = otherValue(defaults[id])
	}
	return p.compile()
}

func (p *pair) sampleWithChanged(ids []uint32, defaults map[uint32]interp.Constant, trials int) *Report {
	if err := p.changeConstants(ids, defaults); err != nil {
		p.gap = "with other specialization constants, " + err.Error()
		return nil
	}
	return p.sample(trials)
}

// otherValue moves a constant a little.
func otherValue(c interp.Constant) uint64 {
	switch width := int(c.Width); {
	case c.Kind == interp.Bool:
		return c.Bits ^ 1
	case c.Kind == interp.Float:
		return sem.FloatBits(sem.Float(c.Bits, width)+0.625, width)
	case c.Bits >= 16:
		return c.Bits / 2
	}
	return c.Bits + 1
}
