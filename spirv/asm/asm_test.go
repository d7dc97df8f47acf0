package asm

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/spirv"
)

func assemble(t testing.TB, text string, options Options) *spirv.Module {
	t.Helper()
	words, err := Assemble([]byte(text), options)
	var m spirv.Module
	if err == nil {
		err = m.DecodeWords(words)
	}
	if err != nil {
		t.Fatalf("%v in\n%.2000s", err, text)
	}
	return &m
}

func TestLiterals(t *testing.T) {
	for _, c := range []struct {
		typ, in string
		words   []uint32
		out     string
	}{
		{"Int 32 1", "-2147483648", []uint32{1 << 31}, "-2147483648"},
		{"Int 8 1", "0xff", []uint32{0xffffffff}, "-1"},
		{"Int 16 0", "010", []uint32{8}, "8"},
		{"Int 64 1", "-5", []uint32{0xfffffffb, 0xffffffff}, "-5"},
		{"Float 32", "-1.1e20", []uint32{0xe0bed1d0}, "-1.09999999e+20"},
		{"Float 32", "-0.0", []uint32{1 << 31}, "-0"},
		{"Float 32", "1e-40", []uint32{0x116c2}, "0x1.16c2p-133"},
		{"Float 32", "0x1.8p+128", []uint32{0x7fc00000}, "0x1.8p+128"},
		{"Float 64", "0.1", []uint32{0x9999999a, 0x3fb99999}, "0.10000000000000001"},
		{"Float 16", "0x1p-24", []uint32{1}, "0x1p-24"},
		{"Float 16 BFloat16KHR", "1.1", []uint32{0x3f8c}, "0x1.18p+0"},
		{"Float 8 Float8E4M3EXT", "448", []uint32{0x7e}, "0x1.cp+8"},
	} {
		m := assemble(t, "%t = OpType"+c.typ+"\n%c = OpConstant %t "+c.in, Options{})
		if got := m.Operands(&m.Insts[1]); !slices.Equal(got, c.words) {
			t.Errorf("%s %s: got %#x, want %#x", c.typ, c.in, got, c.words)
		}
		if text := string(Disassemble(nil, m, Format{})); !strings.HasSuffix(text, " "+c.out+"\n") {
			t.Errorf("%s %s: want %s in\n%s", c.typ, c.in, c.out, text)
		}
	}
}

// placed is an error with its line and column.
func placed(text string, e *Error) string {
	lines := strings.Split(text[:e.Offset], "\n")
	return fmt.Sprintf("%d:%d: %s", len(lines), utf8.RuneCountInString(lines[len(lines)-1])+1, e.Message)
}

// listing is a disassembly without its header.
func listing(m *spirv.Module, format Format) []byte {
	_, text, _ := bytes.Cut(Disassemble(nil, m, format), []byte("; Schema: 0\n"))
	return text
}

func TestErrorsHaveTheirPosition(t *testing.T) {
	for text, want := range map[string]string{
		"OpNop\n  OpNope":                            `2:3: expected an instruction, found "OpNope"`,
		"OpCapability Shady":                         `1:14: expected a known Capability`,
		"OpName %a \"é\" 1":                          `1:15: expected an instruction after the last operand`,
		"OpName %a \"open":                           `1:11: expected a string`,
		"OpName %a-b \"\"":                           `1:8: expected an id`,
		"OpTypeVoid":                                 `1:1: OpTypeVoid needs a result`,
		"%a = OpNop":                                 `1:1: OpNop has no result`,
		"%a =":                                       `1:5: expected an instruction, found the end`,
		"%a = OpTypeInt 32\r\nOpNop":                 `1:6: OpTypeInt lacks an operand`,
		"%a = OpTypeBool\n%a = OpTypeVoid":           `2:1: %a is defined twice`,
		"%a = OpConstant %a 1":                       `1:20: the type of this literal`,
		"%t = OpTypeInt 8 0 %a = OpConstant %t -1":   `1:39: expected an unsigned integer of 8 bits`,
		"%t = OpTypeFloat 16 %a = OpConstant %t 1e5": `1:40: expected a float of 16 bits`,
		"; Version: 1.7\nOpNop":                      `1:12: expected a version`,
	} {
		var e *Error
		if _, err := Assemble([]byte(text), Options{}); !errors.As(err, &e) || !strings.HasPrefix(placed(text, e), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestVersion(t *testing.T) {
	for text, minor := range map[string]uint32{
		"OpCapability Shader":                 3,
		"; SPIR-V\r\n; Version: 1.0\r\nOpNop": 0,
		"OpNop\n; Version: 1.0":               3,
		"%a = OpCopyLogical %b %c":            4,
		"OpCapability ShaderNonUniform":       5,
		"OpCapability ShaderNonUniform OpExtension \"SPV_EXT_descriptor_indexing\"": 3,
		"OpEntryPoint Vertex %m \"m\" %v %v = OpVariable %p Private":                4,
	} {
		if got := assemble(t, text, Options{}).Version; got != spirv.Version(minor) {
			t.Errorf("%q: got %#x, want 1.%d", text, got, minor)
		}
	}
	if got := assemble(t, "; Version: 1.0", Options{Version: spirv.Version(5)}).Version; got != spirv.Version(5) {
		t.Errorf("the option lost to the comment: %#x", got)
	}
}

func TestRawWordsAndPreservedIDs(t *testing.T) {
	m := assemble(t, "OpCapability !1 %a = OpTypeVoid !0x00020014 %1 %7 = OpTypeSampler", Options{PreserveNumericIDs: true})
	want := "OpCapability Shader %2 = OpTypeVoid %1 = OpTypeBool %7 = OpTypeSampler"
	if got := strings.Join(strings.Fields(string(listing(m, Format{RawIDs: true}))), " "); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestNumbersAreNamesLikeAnyOther(t *testing.T) {
	m := assemble(t, "OpGroupDecorate %7 %07 %7a %99999999999999999999 %0 %7 %07 %1 ;"+strings.Repeat(" ", 200), Options{})
	if got, want := m.Operands(&m.Insts[0]), []uint32{1, 2, 3, 4, 5, 1, 2, 6}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLocate(t *testing.T) {
	text := "OpCapability Shader\n  %a = OpTypeVoid\nOpNop"
	if got := placed(text, Locate([]byte(text), &spirv.Error{Offset: 7, Message: "bad"})); got != "2:8: bad" {
		t.Error(got)
	}
}

// checkRoundTrip checks that raw ids give back the same words, and friendly names as many distinct ids.
func checkRoundTrip(t *testing.T, name string, m *spirv.Module) {
	t.Helper()
	raw := assemble(t, string(Disassemble(nil, m, Format{RawIDs: true})), Options{PreserveNumericIDs: true})
	if raw.Version != m.Version || !slices.Equal(raw.Words[spirv.HeaderWords:], m.Words[spirv.HeaderWords:]) {
		t.Errorf("%s: the words changed", name)
	}
	friendly := assemble(t, string(Disassemble(nil, m, Format{})), Options{})
	renumbered := assemble(t, string(Disassemble(nil, m, Format{RawIDs: true})), Options{})
	if !slices.Equal(friendly.Words, renumbered.Words) {
		t.Errorf("%s: friendly names changed the module", name)
	}
}

func decodeFile(t testing.TB, path string) *spirv.Module {
	t.Helper()
	var m spirv.Module
	if err := m.Decode(testenv.Read(t, path)); err != nil {
		t.Fatal(path, err)
	}
	return &m
}

func TestCorpusRoundTrips(t *testing.T) {
	for _, path := range testenv.Corpus(t, "spirv", ".spv") {
		checkRoundTrip(t, path, decodeFile(t, path))
	}
}

func TestCorpusMatchesSPIRVTools(t *testing.T) {
	run := func(tool string, input []byte, args ...string) []byte {
		command := exec.Command(testenv.Tool(t, tool), args...)
		command.Stdin = bytes.NewReader(input)
		output, err := command.Output()
		if err != nil {
			t.Fatal(tool, args, err)
		}
		return output
	}
	for _, path := range testenv.Sample(testenv.Corpus(t, "spirv", ".spv"), 10) {
		text := listing(decodeFile(t, path), Format{})
		if !bytes.Equal(text, run("spirv-dis", nil, "--no-header", path)) {
			t.Errorf("%s: the text differs from spirv-dis's", path)
		}
		ours := spirv.AppendBytes(nil, assemble(t, string(text), Options{}).Words[3:], false)
		if !bytes.Equal(ours, run("spirv-as", text, "-", "-o", "-")[12:]) {
			t.Errorf("%s: the words differ from spirv-as's", path)
		}
	}
}

func BenchmarkCorpus(b *testing.B) {
	var modules []*spirv.Module
	var texts [][]byte
	for _, path := range testenv.Corpus(b, "spirv", ".spv") {
		m := decodeFile(b, path)
		modules = append(modules, m)
		texts = append(texts, Disassemble(nil, m, Format{}))
	}
	b.Run("Assemble", func(b *testing.B) {
		for b.Loop() {
			for _, text := range texts {
				if _, err := Assemble(text, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
	b.Run("Disassemble", func(b *testing.B) {
		for b.Loop() {
			for _, m := range modules {
				Disassemble(nil, m, Format{})
			}
		}
	})
}
