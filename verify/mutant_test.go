package verify

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/generate"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/spirv"
)

// Any opcode of a family can stand for another.
var families = [][]spirv.Op{
	{spirv.OpFAdd, spirv.OpFSub, spirv.OpFMul, spirv.OpFDiv},
	{spirv.OpIAdd, spirv.OpISub, spirv.OpIMul, spirv.OpBitwiseAnd, spirv.OpBitwiseOr, spirv.OpBitwiseXor, spirv.OpSDiv, spirv.OpSMod},
	{spirv.OpShiftLeftLogical, spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic},
	{spirv.OpIEqual, spirv.OpINotEqual, spirv.OpSLessThan, spirv.OpSLessThanEqual, spirv.OpSGreaterThan, spirv.OpSGreaterThanEqual,
		spirv.OpULessThan, spirv.OpULessThanEqual, spirv.OpUGreaterThan, spirv.OpUGreaterThanEqual},
	{spirv.OpFOrdEqual, spirv.OpFUnordNotEqual, spirv.OpFOrdLessThan, spirv.OpFOrdLessThanEqual, spirv.OpFOrdGreaterThan,
		spirv.OpFOrdGreaterThanEqual},
	{spirv.OpLogicalAnd, spirv.OpLogicalOr},
	{spirv.OpFNegate, spirv.OpCopyObject},
	{spirv.OpConvertSToF, spirv.OpConvertUToF},
}

// mutate changes one instruction so that the module stays valid. It is nil if it finds none to change.
func mutate(m *spirv.Module, random *rand.Rand) []byte {
	for range 200 {
		in := &m.Insts[random.IntN(len(m.Insts))]
		words := slices.Clone(m.Words)
		start, end := int(in.Offset), int(in.Offset)+int(in.Len)
		operands := words[end-len(m.Operands(in)) : end]
		family := slices.IndexFunc(families, func(f []spirv.Op) bool { return slices.Contains(f, in.Op) })
		switch {
		case family >= 0 && len(operands) == 2 && random.IntN(3) == 0:
			if constant := constantLike(m, operands[1], random); constant != 0 {
				operands[1] = constant
			}
		case family >= 0 && in.Op != spirv.OpCopyObject:
			words[start] = uint32(in.Len)<<16 | uint32(families[family][random.IntN(len(families[family]))])
		case in.Op == spirv.OpBranchConditional, in.Op == spirv.OpSelect:
			operands[1], operands[2] = operands[2], operands[1]
		case in.Op == spirv.OpVectorShuffle:
			operands[2] = operands[len(operands)-1]
		case in.Op == spirv.OpStore && random.IntN(2) == 0:
			if constant := constantLike(m, operands[1], random); constant != 0 {
				operands[1] = constant
			}
		case in.Op == spirv.OpStore, in.Op == spirv.OpImageWrite, in.Op == spirv.OpControlBarrier:
			words = slices.Delete(words, start, end)
		}
		if !slices.Equal(words, m.Words) {
			return spirv.AppendBytes(nil, words, false)
		}
	}
	return nil
}

// constantLike is some constant of a value's type, or zero.
func constantLike(m *spirv.Module, value spirv.ID, random *rand.Rand) spirv.ID {
	found := []spirv.ID{0}
	for _, in := range m.Insts {
		if (in.Op == spirv.OpConstant || in.Op == spirv.OpConstantComposite) && in.Type == m.Def(value).Type {
			found = append(found, in.Result)
		}
	}
	return found[random.IntN(len(found))]
}

func decode(t testing.TB, data []byte) *spirv.Module {
	t.Helper()
	m := &spirv.Module{}
	if err := m.Decode(data); err != nil {
		t.Fatal(err)
	}
	return m
}

// Many mutants of random shaders are harmless, since much of their code is dead.
func TestMutantsOfRandomShadersAreCaught(t *testing.T) {
	const shaders, least = 200, 60
	caught := 0
	for seed := range uint64(shaders) {
		original := decode(t, generate.Shader(seed, generate.Options{}))
		if report := Compare(original, original, Options{Tolerance: Exact, Trials: 3}); report.Verdict != Same {
			t.Errorf("seed %d against itself: %+v", seed, report)
		}
		if Compare(original, decode(t, mutate(original, rand.New(rand.NewPCG(seed, 0)))), Options{Tolerance: Exact}).Verdict == Different {
			caught++
		}
	}
	t.Logf("%d of %d caught", caught, shaders)
	if caught < least {
		t.Errorf("want at least %d", least)
	}
}

func TestCatchesWhatADriverCatches(t *testing.T) {
	vkdiff := testenv.Tool(t, "vkdiff")
	type mutation struct {
		path        string
		file, round uint64
	}
	var all []mutation
	for i, path := range testenv.Corpus(t, "spirv", ".spv") {
		for round := range uint64(3) {
			all = append(all, mutation{path, uint64(i), round})
		}
	}
	sample := testenv.Sample(all, 31)
	// The share that is caught varies by chance in a sample, of which the driver catches only about fifty.
	leastPercent := 95
	if len(sample) < len(all) {
		leastPercent = 88
	}

	a, b := t.TempDir(), t.TempDir()
	for _, m := range sample {
		original := testenv.Read(t, m.path)
		if mutant := mutate(decode(t, original), rand.New(rand.NewPCG(m.file, m.round))); mutant != nil {
			name := fmt.Sprintf("%d-%d-%s", m.file, m.round, filepath.Base(m.path))
			write(t, filepath.Join(a, name), original)
			write(t, filepath.Join(b, name), mutant)
		}
	}
	verdicts, _ := exec.Command(vkdiff, "--timeout", "3", a, b).Output() // a difference is exit status 1
	caught, total := 0, 0
	for line := range strings.Lines(string(verdicts)) {
		name, reason, different := strings.Cut(line, ": DIFFERENT")
		if !different || strings.Contains(reason, "invalid") {
			continue
		}
		total++
		report := Compare(decode(t, testenv.Read(t, filepath.Join(a, name))), decode(t, testenv.Read(t, filepath.Join(b, name))),
			Options{AssumeNoAlias: true})
		if report.Verdict == Different {
			caught++
		} else {
			t.Logf("missed %s%s\t%s: %s", name, reason, report.Verdict, report.Detail)
		}
	}
	t.Logf("%d of %d caught", caught, total)
	if total == 0 || 100*caught < leastPercent*total {
		t.Errorf("want at least %d%%", leastPercent)
	}
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = os.WriteFile(path, data, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
}
