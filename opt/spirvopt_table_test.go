package opt_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

var update = flag.Bool("update", false, "rewrite the golden files, and the table in docs/spirv-opt.md")

func flagTable() string {
	var works, covered, refused strings.Builder
	row := func(table *strings.Builder, flag, text string) {
		fmt.Fprintf(table, "| `%s` | %s |\n", strings.ReplaceAll(flag, "|", `\|`), text)
	}
	row(&works, "-O", "optimize for run time")
	row(&works, "-Os", "optimize for size")
	row(&works, "-Oconfig=FILE", "read flags from a file")
	row(&works, "--help", "print the usage; also `-h`")
	row(&works, "--version", "print the version")
	for _, option := range core.Flags() {
		row(&works, strings.TrimSuffix("--"+option.Name+"="+option.Argument, "="), option.Description)
	}
	for _, pass := range core.Passes() {
		switch flag := pass.Synopsis(); {
		case pass.Refusal != "":
			row(&refused, flag, pass.Refusal)
		case pass.CoveredBy != "":
			row(&covered, flag, "`--"+pass.CoveredBy+"`")
		default:
			row(&works, flag, pass.Description)
		}
	}
	return "\n### Flags that work\n\n| Flag | What it does |\n|---|---|\n" + works.String() +
		"\n### Covered passes\n\n| Flag | Covered by |\n|---|---|\n" + covered.String() +
		"\n### Refused flags\n\n| Flag | Why |\n|---|---|\n" + refused.String()
}

func TestFlagTableIsCurrent(t *testing.T) {
	const path, marker = "../docs/spirv-opt.md", "-update -->\n"
	page := string(testenv.Read(t, path))
	prose, _, _ := strings.Cut(page, marker)
	want := prose + marker + flagTable()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if page != want {
		t.Errorf("%s is out of date; run go test ./opt -run TestFlagTable -update", path)
	}
}

func spirvOptHelp(t *testing.T) string {
	t.Helper()
	help, err := exec.Command(testenv.Tool(t, "spirv-opt"), "--help").Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(help)
}

func TestFlagTableKnowsEveryFlagOfSpirvOpt(t *testing.T) {
	table, flags := flagTable(), regexp.MustCompile(`(?m)^ {1,4}(--?[\w-]+)`).FindAllStringSubmatch(spirvOptHelp(t), -1)
	if len(flags) < 80 {
		t.Fatalf("found only %d flags in spirv-opt's help", len(flags))
	}
	for _, match := range flags {
		if !regexp.MustCompile("`" + match[1] + "[`=[]").MatchString(table) {
			t.Errorf("%s has no row", match[1])
		}
	}
}

// TestRecipes runs the passes that spirv-opt lists for --legalize-hlsl, -O and -Os, by their names.
func TestRecipes(t *testing.T) {
	recipes := regexp.MustCompile(`(?m)(^\t\t[\w=-]+\n)+`).FindAllString(spirvOptHelp(t), -1)
	if len(recipes) != 3 {
		t.Fatalf("found %d recipes in spirv-opt's help", len(recipes))
	}
	for _, recipe := range recipes {
		flags := strings.Fields(strings.ReplaceAll(recipe, "\t\t", "--") + "--validate-after-all")
		for _, input := range [][]byte{calls, specialized, sampling} {
			run(t, input, flags...).behavesAsBefore()
		}
	}
}

func TestEveryPassRunsOrIsRefused(t *testing.T) {
	for _, pass := range core.Passes() {
		if pass.Refusal != "" {
			if _, err := core.ParseFlags([]string{"--" + pass.Name}); err == nil || !strings.Contains(err.Error(), pass.Refusal) {
				t.Errorf("--%s: got %v, want its refusal", pass.Name, err)
			}
		} else if pass.Argument == "" || pass.Argument[0] == '[' {
			run(t, calls, "--"+pass.Name)
		}
	}
}

// TestCoveredPasses gives each covered pass something that its name promises to remove.
func TestCoveredPasses(t *testing.T) {
	wasteful := shader{
		notes: bind("uniforms", 0) + "OpDecorate %pair Block\nOpMemberDecorate %pair 0 Offset 0\nOpMemberDecorate %pair 1 Offset 16",
		globals: `%pair = OpTypeStruct %v4 %v4
%uPair = OpTypePointer Uniform %pair
%uFloat = OpTypePointer Uniform %float
%uniforms = OpVariable %uPair Uniform
%row = OpTypeArray %v4 %i2
%fRow = OpTypePointer Function %row`,
		main: `%local = OpVariable %fRow Function
%copy = OpVariable %fRow Function
INPUTS
%nothing = OpFunctionCall %void %called
%three = OpIAdd %int %i1 %i2
%always = OpIEqual %bool %three %i3
OpSelectionMerge %join None
OpBranchConditional %always %join %never
%never = OpLabel
OpKill
%join = OpLabel
OpBranch %rest
%rest = OpLabel
%all = OpLoad %pair %uniforms
%second = OpCompositeExtract %v4 %all 1
%member = OpAccessChain %uV4 %uniforms %i0
%lane = OpAccessChain %uFloat %member %i2
%z = OpLoad %float %lane
%overwritten = OpCompositeInsert %v4 %half %c 0
%inserted = OpCompositeInsert %v4 %z %overwritten 0
%extracted = OpCompositeExtract %float %inserted 0
%x = OpFMul %v4 %inserted %second
%y = OpFMul %v4 %inserted %second
%sum = OpFAdd %v4 %x %y
%cell = OpAccessChain %fV4 %local %i1
OpStore %cell %sum
OpCopyMemory %copy %local
%copied = OpAccessChain %fV4 %copy %i1
%loaded = OpLoad %v4 %copied
%result = OpVectorTimesScalar %v4 %loaded %extracted`,
		functions: `%called = OpFunction %void DontInline %procedure
%a = OpLabel
OpReturn
OpFunctionEnd
%uncalled = OpFunction %void None %procedure
%b = OpLabel
OpReturn
OpFunctionEnd`,
	}.source()
	for waste, names := range map[string]string{
		"OpIAdd|OpIEqual":                  "ccp",
		"OpKill":                           "cfg-cleanup eliminate-dead-branches",
		"(OpLabel(?s:.*)){3}":              "merge-blocks",
		`OpFunction %void None(?s:.*)None`: "eliminate-dead-functions",
		`OpAccessChain %\w+ %\w+ %int_2\n`: "combine-access-chains",
		"%float_0_5":                       "eliminate-dead-inserts vector-dce",
		"OpCompositeExtract %float .* 0":   "eliminate-insert-extract",
		"OpFMul(?s:.*)OpFMul":              "redundancy-elimination local-redundancy-elimination",
		"OpLoad %_struct":                  "reduce-load-size reduce-load-size=0.9",
		"OpVariable .* Function": `convert-local-access-chains copy-propagate-arrays scalar-replacement scalar-replacement=0
			eliminate-local-multi-store eliminate-local-single-block eliminate-local-single-store ssa-rewrite`,
	} {
		if before := run(t, wasteful, "-O0").text; !regexp.MustCompile(waste).MatchString(before) {
			t.Errorf("the input lacks %q:\n%s", waste, before)
		}
		for name := range strings.FieldsSeq(names) {
			run(t, wasteful, "--"+name).has(0, waste).behavesAsBefore()
		}
	}
}
