package val_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/val"
)

var seed = flag.Uint64("seed", 1, "seed of the mutations")

func corpus(t testing.TB, folder string) (paths []string, modules []*spirv.Module) {
	paths = testenv.Corpus(t, folder, ".spv")
	for _, path := range paths {
		m := new(spirv.Module)
		if err := m.Decode(testenv.Read(t, path)); err != nil {
			t.Fatal(path, err)
		}
		modules = append(modules, m)
	}
	return paths, modules
}

func TestAcceptsCorpus(t *testing.T) {
	var v val.Validator
	paths, modules := corpus(t, "spirv")
	for i, m := range modules {
		if err := v.Validate(m, val.Options{}); err != nil {
			t.Error(paths[i], err)
		}
	}
}

// A mutation returns a changed copy of a module's words.
type mutation func(r *rand.Rand, m *spirv.Module) []uint32

func replaceWord(r *rand.Rand, m *spirv.Module) []uint32 {
	words := slices.Clone(m.Words)
	words[r.IntN(len(words))] = r.Uint32N(m.Bound)
	return words
}

// rareInst picks an opcode and then one of its instructions, so that rare ones get their turn.
func rareInst(r *rand.Rand, m *spirv.Module) *spirv.Inst {
	first := map[spirv.Op]bool{}
	var distinct []*spirv.Inst
	for _, i := range r.Perm(len(m.Insts)) {
		if in := &m.Insts[i]; !first[in.Op] {
			first[in.Op] = true
			distinct = append(distinct, in)
		}
	}
	slices.SortFunc(distinct, func(a, b *spirv.Inst) int { return int(b.Op) - int(a.Op) })
	return distinct[r.IntN(1+r.IntN(len(distinct)))]
}

// replaceOperand puts another value of its own kind in an operand's place.
func replaceOperand(r *rand.Rand, m *spirv.Module) []uint32 {
	words := slices.Clone(m.Words)
	for range 20 {
		in := rareInst(r, m)
		at := int(in.Offset) + r.IntN(int(in.Len))
		switch kind := m.Kinds[at]; {
		case kind.IsID():
			old := m.Def(words[at])
			for range 100 {
				other := &m.Insts[r.IntN(len(m.Insts))]
				if other.Result != 0 && other != old && (other.Op == old.Op || other.Type != 0 && old.Type != 0 && other.Offset < in.Offset) {
					words[at] = other.Result
					return words
				}
			}
		case len(kind.Entries()) > 0:
			words[at] = kind.Entries()[r.IntN(1+r.IntN(len(kind.Entries())))].Value
			return words
		case kind == spirv.KindLiteralInteger || kind == spirv.KindLiteralExtInstInteger:
			words[at] = r.Uint32N(2*min(words[at], 40) + 4)
			return words
		}
	}
	return words
}

// replaceOpcode puts an opcode of the same class in an instruction.
func replaceOpcode(r *rand.Rand, m *spirv.Module) []uint32 {
	words, in := slices.Clone(m.Words), rareInst(r, m)
	for {
		if e := &spirv.Ops()[r.IntN(len(spirv.Ops()))]; e.Class == in.Op.Entry().Class {
			words[in.Offset] = uint32(in.Len)<<16 | e.Value
			return words
		}
	}
}

func dropInstruction(r *rand.Rand, m *spirv.Module) []uint32 {
	in := &m.Insts[r.IntN(len(m.Insts))]
	for i := 0; i < 20 && in.Result != 0; i++ {
		in = rareInst(r, m)
	}
	return slices.Delete(slices.Clone(m.Words), int(in.Offset), int(in.Offset)+int(in.Len))
}

// retarget points a branch or a merge instruction at a nearby block.
func retarget(r *rand.Rand, m *spirv.Module) []uint32 {
	words := slices.Clone(m.Words)
	var uses []int
	for at, kind := range m.Kinds {
		if at >= spirv.HeaderWords && kind.IsID() && m.Def(words[at]).Op == spirv.OpLabel {
			uses = append(uses, at)
		}
	}
	if len(uses) < 2 {
		return nil
	}
	i := r.IntN(len(uses))
	words[uses[i]] = words[uses[min(max(i+r.IntN(13)-6, 0), len(uses)-1)]]
	return words
}

func unchanged(_ *rand.Rand, m *spirv.Module) []uint32 { return m.Words }

// peerFaults runs spirv-val on modules, and gives what it says about each that it rejects.
func peerFaults(t *testing.T, modules [][]uint32, env string) map[int]string {
	folder := t.TempDir()
	for i, words := range modules {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".spv")), spirv.AppendBytes(nil, words, false), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.Command(testenv.Tool(t, "spirv-val"), "--target-env", env, folder)
	output, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	if !command.ProcessState.Exited() { // it crashed: find the module by halves, and count that as rejected
		if len(modules) == 1 {
			return map[int]string{0: "crash"}
		}
		half := len(modules) / 2
		faults := peerFaults(t, modules[:half], env)
		for i, fault := range peerFaults(t, modules[half:], env) {
			faults[half+i] = fault
		}
		return faults
	}
	faults := map[int]string{}
	for _, match := range regexp.MustCompile(`(?m)^error: .*?(\d+)\.spv:(.*(?:\n .*)?)`).FindAllStringSubmatch(string(output), -1) {
		i, _ := strconv.Atoi(match[1])
		faults[i] = match[2]
	}
	return faults
}

// keep saves a mutant where go test -artifacts will leave it.
func keep(t *testing.T, words []uint32, source string) {
	if err := os.WriteFile(filepath.Join(t.ArtifactDir(), filepath.Base(source)), spirv.AppendBytes(nil, words, false), 0o600); err != nil {
		t.Error(err)
	}
}

// checkOptimizes checks that the optimizer can rely on what the validator accepts.
func checkOptimizes(t *testing.T, words []uint32, source string) {
	if _, err := core.Optimize(spirv.AppendBytes(nil, words, false), core.Options{}); err != nil && core.AsError(err).Kind == core.Internal {
		keep(t, words, source)
		t.Errorf("optimize: %v (from %s)", err, source)
	}
}

// TestMutantsAgainstSPIRVVal changes each corpus module, and compares verdicts.
func TestMutantsAgainstSPIRVVal(t *testing.T) {
	paths, modules := corpus(t, "spirv")
	for _, c := range []struct {
		name, env string
		mutate    mutation
		caught    float64
	}{
		{"word", "spv1.6", replaceWord, 0.97},
		{"operand", "spv1.6", replaceOperand, 0.97},
		{"opcode", "spv1.6", replaceOpcode, 0.97},
		{"drop", "spv1.6", dropInstruction, 0.97},
		{"branch", "spv1.6", retarget, 0.99},
		{"vulkan", "vulkan1.3", unchanged, 0},
		{"vulkan-operand", "vulkan1.3", replaceOperand, 0.8},
		{"vulkan-drop", "vulkan1.3", dropInstruction, 0.8},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(*seed, 0))
			var mutants [][]uint32
			var sources []string
			for i, m := range modules {
				if words := c.mutate(r, m); words != nil {
					mutants = append(mutants, words)
					sources = append(sources, paths[i])
				}
			}
			faults, caught := peerFaults(t, mutants, c.env), 0
			env, _ := val.ParseEnv(c.env)
			var v val.Validator
			var m spirv.Module
			for i, words := range mutants {
				err := m.DecodeWords(words)
				if err == nil {
					err = v.Validate(&m, val.Options{Env: env})
				}
				if err == nil && c.env == "spv1.6" {
					checkOptimizes(t, words, sources[i])
				}
				switch fault, rejected := faults[i]; {
				case err != nil && rejected:
					caught++
				case err != nil:
					keep(t, words, sources[i])
					t.Errorf("rejected what spirv-val accepts: %v (from %s)", err, sources[i])
				case rejected:
					t.Logf("missed: %q", fault)
				}
			}
			t.Logf("of %d mutants spirv-val rejects %d, and we reject %d of those", len(mutants), len(faults), caught)
			if float64(caught) < c.caught*float64(len(faults)) {
				t.Errorf("want at least %v%%", 100*c.caught)
			}
		})
	}
}

func BenchmarkCorpus(b *testing.B) {
	for _, folder := range []string{"spirv/apps", "spirv"} {
		_, modules := corpus(b, folder)
		b.Run(filepath.Base(folder)+"+decode", func(b *testing.B) {
			var v val.Validator
			var decoded spirv.Module
			for b.Loop() {
				for _, m := range modules {
					if err := errors.Join(decoded.DecodeWords(m.Words), v.Validate(&decoded, val.Options{})); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
		b.Run(filepath.Base(folder), func(b *testing.B) {
			var v val.Validator
			instructions := 0
			b.ReportAllocs()
			for b.Loop() {
				for _, m := range modules {
					if err := v.Validate(m, val.Options{}); err != nil {
						b.Fatal(err)
					}
					instructions += len(m.Insts)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(instructions), "ns/instruction")
		})
	}
}
