package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

const coreGrammar = `{
	"copyright": ["A notice."],
	"instructions": [
		{"opname": "OpB", "opcode": 9, "class": "Relational_and_Logical", "version": "1.3", "aliases": ["OpBKHR"],
			"capabilities": ["Shader"], "extensions": ["SPV_b"],
			"operands": [{"kind": "IdResultType"}, {"kind": "IdResult"}, {"kind": "IdRef", "quantifier": "*"}]},
		{"opname": "OpA", "opcode": 2, "version": "None", "capabilities": ["Shader"]}
	],
	"operand_kinds": [
		{"kind": "IdRef", "category": "Id"},
		{"kind": "Mask", "category": "BitEnum", "enumerants": [{"enumerant": "High", "value": "0x10"}]}
	]
}`

const extendedGrammar = `{
	"instructions": [{"opname": "Round", "opcode": 1, "operands": [{"kind": "Mode"}]}],
	"operand_kinds": [{"kind": "Mode", "category": "ValueEnum", "enumerants": [{"enumerant": "Up", "value": 3}]}]
}`

func TestTablesFollowTheGrammar(t *testing.T) {
	folder := t.TempDir()
	grammars := map[string]string{"spirv.core": coreGrammar}
	for _, set := range extSets {
		grammars["extinst."+set.file] = extendedGrammar
	}
	for name, text := range grammars {
		if err := os.WriteFile(filepath.Join(folder, name+".grammar.json"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	defer func(old []string) { os.Args = old }(os.Args)
	os.Args = []string{"gentables", folder, folder}
	main()

	for file, wanted := range map[string][]string{
		"constants_gen.go": {"// A notice.", "OpA Op = 2 OpB Op = 9", "MaskHigh = 16", "GLSLRound = OpGLSL + 1", "KindGLSLMode"},
		"tables_gen.go": {
			"OpA: 1, OpB: 2,", "{KindIdRef, Variadic}", "{KindGLSLMode, One}", "[...]uint16{ CapabilityShader, }",
			"NoVersion, NoVersion, ClassNone, false, false}, // OpA", "3, NoVersion, ClassRelationalAndLogical, true, true}, // OpB",
		},
	} {
		got := strings.Join(strings.Fields(string(testenv.Read(t, filepath.Join(folder, file)))), " ")
		for _, want := range wanted {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q", file, want)
			}
		}
	}
}
