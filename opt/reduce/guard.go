package reduce

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt"
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// maxProvedTrips is the highest count that is taken on proof alone. A loop that ends after four billion
// trips hangs a GPU as well as one that never does.
const maxProvedTrips = 1 << 16

// A loopGuard keeps out candidates that might hang. Each of a candidate's loops must be proved to end
// soon, or else be decided by just the same code as a loop of the input.
type loopGuard struct {
	language language
	trusted  map[uint64]bool // fingerprints of loops
	module   ir.Module
}

// trust accepts the loops of the shader that was last measured.
func (g *loopGuard) trust() {
	unproved, _ := g.unproved()
	for _, fingerprint := range unproved {
		g.trusted[fingerprint] = true
	}
}

// allows judges the shader that was last measured.
func (g *loopGuard) allows() bool {
	unproved, ok := g.unproved()
	return ok && !slices.ContainsFunc(unproved, func(fingerprint uint64) bool { return !g.trusted[fingerprint] })
}

// unproved lists the fingerprints of the loops that are not proved to end soon.
func (g *loopGuard) unproved() (fingerprints []uint64, ok bool) {
	m := &g.module
	ok = succeedsWithoutPanic(func() error {
		if found, err := g.language.loops(m); !found || err != nil {
			return err
		}
		hideUndefined(m)
		if err := new(opt.Optimizer).Run(m, opt.BeforeCountingTrips, pass.Options{}); err != nil {
			return err
		}
		loop := analysis.Loop{Values: analysis.Values{M: m}}
		for _, f := range m.Functions {
			for v := range m.Inside(f) {
				if m.Op(v) == spirv.OpLoopMerge { // in a function that could not be structured
					fingerprints = append(fingerprints, fingerprintAll(m))
				} else if m.Op(v) == ir.OpLoop {
					loop.Analyze(v)
					if !loop.Ends || loop.Max > maxProvedTrips {
						fingerprints = append(fingerprints, fingerprint(m, f, v))
					}
				}
			}
		}
		return nil
	})
	return fingerprints, ok
}

// hideUndefined turns undefined values into unknown inputs. The optimizer would give them whatever
// value suits it, and a driver may choose another.
func hideUndefined(m *ir.Module) {
	for _, f := range m.Functions {
		if !m.IsStructured(f) {
			continue
		}
		for v := range m.Inside(f) {
			at := v
			if m.Op(v) == ir.OpRegion {
				at = m.Parent(v)
			}
			for i := range m.NumArgs(v) {
				if arg := m.Arg(v, i); m.Op(arg) == spirv.OpUndef && !m.Has(m.Type(arg), ir.Opaque) {
					value := unknown(m.Before(at), m.Type(arg))
					m.Args(v)[i] = value
				}
			}
			if m.Op(v) == spirv.OpVariable {
				fillUnknown(m.Before(m.Next(v)), v)
			}
		}
	}
	for _, entry := range m.EntryPoints {
		f := m.Arg(entry, 0)
		for _, v := range m.Globals {
			if m.IsStructured(f) && m.Op(v) == spirv.OpVariable && m.StorageClass(v) == spirv.StorageClassPrivate {
				fillUnknown(m.Before(m.AfterJoins(m.Body(f))), v)
			}
		}
	}
}

func fillUnknown(b ir.Builder, variable ir.ID) {
	m := b.M
	if t := m.Pointee(variable); !m.Has(t, ir.Opaque) && (m.NumArgs(variable) == 0 || m.Op(m.Arg(variable, 0)) == spirv.OpUndef) {
		b.Emit(spirv.OpStore, ir.None, variable, unknown(b, t))
	}
}

func unknown(b ir.Builder, t ir.ID) ir.ID {
	m := b.M
	input := m.New(spirv.OpVariable, m.Pointer(spirv.StorageClassInput, t), nil, []uint32{spirv.StorageClassInput})
	m.Classify(input)
	return b.Emit(spirv.OpLoad, t, m.Add(input))
}
