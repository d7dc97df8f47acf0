package cli

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// inFolder moves the test to a new folder with these files, and a.spv, a.spvasm, a.frag and a.wgsl.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	example := func(name string) string { return string(testenv.Read(t, "../../examples/shaders/"+name)) }
	all := map[string]string{"a.spvasm": example("raymarch.spvasm"), "a.frag": example("raymarch.frag"), "a.wgsl": example("dunes.wgsl")}
	all["a.spv"] = optimized(t, all["a.spvasm"], "-O0 --to spv")
	t.Chdir(t.TempDir())
	for name, content := range all {
		put(t, name, content)
	}
	for name, content := range files {
		put(t, name, os.Expand(content, func(name string) string { return all[name] }))
	}
}

func put(t *testing.T, name, content string) {
	t.Helper()
	if err := writeInFolder(name, []byte(content)); err != nil {
		t.Fatal(err)
	}
}

func get(t *testing.T, name string) string { return string(testenv.Read(t, name)) }

func optimized(t *testing.T, input, flags string) string {
	t.Helper()
	options, err := core.ParseFlags(strings.Fields(flags))
	if err != nil {
		t.Fatal(err)
	}
	result, err := core.Optimize([]byte(input), options)
	if err != nil {
		t.Fatal(err)
	}
	return string(result.Code)
}

// expect runs a command line with a.spv on standard input, and matches all that it prints.
func expect(t *testing.T, line string, status int, pattern string) string {
	t.Helper()
	var output bytes.Buffer
	got := Main(t.Context(), strings.Fields(line), System{Stdin: strings.NewReader(get(t, "a.spv")), Stdout: &output, Stderr: &output})
	if got != status || !regexp.MustCompile("(?s)"+pattern).Match(output.Bytes()) {
		t.Errorf("shaderopt %s: status %d and\n%s\nwant %d and %s", line, got, &output, status, pattern)
	}
	return output.String()
}

func TestOutputLanguageAndFlags(t *testing.T) {
	inFolder(t, map[string]string{"flags.txt": "\ufeff# for release\r\n-Os  # small\r\n--strip-debug\r\n", "mac.txt": "# small\r-Os\r"})
	for line, flags := range map[string]string{
		"a.spv -o out":                    "-O",
		"-Oconfig=mac.txt a.spv -o out":   "-Os",
		"-o out":                          "-O",
		"a.spv -o out.WGSL":               "--to wgsl",
		"--to=spvasm a.spv -o out.spv":    "--to spvasm",
		"-Oconfig=flags.txt a.spv -o out": "-Os --strip-debug",
	} {
		expect(t, line, ExitDone, "^$")
		if words := strings.Fields(line); get(t, words[len(words)-1]) != optimized(t, get(t, "a.spv"), flags) {
			t.Errorf("%s is not %s", line, flags)
		}
	}
	if expect(t, "-Os - -o -", ExitDone, "") != optimized(t, get(t, "a.spv"), "-Os") {
		t.Error("a pipe differs")
	}
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	inFolder(t, nil)
	for _, name := range []string{"a.wgsl", "a.spvasm"} {
		put(t, "B"+strings.ToUpper(name), "\ufeff"+strings.ReplaceAll(get(t, name), "\n", "\r\n"))
		if expect(t, "B"+strings.ToUpper(name)+" -o -", ExitDone, "") != optimized(t, get(t, name), "") {
			t.Errorf("%s changed with its line endings", name)
		}
		put(t, "c"+name, strings.ReplaceAll(get(t, name), "\n", "\r"))
		if expect(t, "c"+name+" -o -", ExitDone, "") != optimized(t, get(t, name), "") {
			t.Errorf("%s changed with lone carriage returns", name)
		}
	}
}

func TestMessages(t *testing.T) {
	inFolder(t, map[string]string{
		"bad.wgsl": "\n\tfn f() { let x = missing; } // \x1b[2J", "wide.wgsl": "\xff\xfef\x00n\x00",
		"dxil.spv": "DXBC\x00\x00\x00\x00", "nested.txt": "-Oconfig=nested.txt", "empty/note.txt": "",
	})
	put(t, "cut.spv", get(t, "a.spv")[:40])
	for _, c := range []struct {
		line    string
		status  int
		pattern string
	}{
		{"", ExitBadUsage, "Usage:"},
		{"--help", ExitDone, "--fast-math"},
		{"help", ExitDone, "--fast-math"},
		{"--jobs 2 validate a.spv", ExitBadUsage, "validate must come before the flags"},
		{". -o a.spv", ExitBadUsage, "must be a folder"},
		{"--set size=1 . -o all", ExitBadUsage, `^shaderopt: error: no shader in the folder has a constant`},
		{"--version", ExitDone, "^shaderopt " + core.Version + "\n$"},
		{"passes", ExitDone, "--strip-debug"},
		{"a.spv", ExitBadUsage, "-o OUT"},
		{"optimise a.spv -o out", ExitBadUsage, `"optimise" is not a command`},
		{"a.spv b.spv -o out", ExitBadUsage, "error: only one input can be optimized"},
		{"--polish a.spv -o out", ExitBadUsage, "unknown flag --polish"},
		{"--jobs 0 . -o out", ExitBadUsage, "--jobs takes N"},
		{"--strict a.spv -o out", ExitBadUsage, "--strict does not apply"},
		{"-Oconfig=nested.txt a.spv -o out", ExitBadUsage, "nested.txt: unknown flag -Oconfig"},
		{"none.spv -o out", ExitBadInput, "^none.spv: error: no such file"},
		{"a.spv -o none/out", ExitBadInput, "^none/out: error: no such file"},
		{"empty -o out", ExitBadInput, "holds no .spv"},
		{"cut.spv -o out", ExitBadInput, `^cut.spv: word \d+: error: .*truncated`},
		{"bad.wgsl -o out", ExitBadInput, "^bad.wgsl:2:19: error: [^\x1b]*\n {20}\\^{7}\n$"},
		{"wide.wgsl -o out", ExitBadInput, "^wide.wgsl: error: this is UTF-16"},
		{"a.frag -o out", ExitBadInput, "this is GLSL"},
		{"dxil.spv -o out", ExitBadInput, "DXIL"},
		{"validate a.spv", ExitDone, "^$"},
		{"validate a.spv cut.spv a.wgsl", ExitBadInput, "^cut.spv: word .*2 valid shaders; 1 failed\n$"},
		{"validate --target-env metal .", ExitBadUsage, "^shaderopt: error: unknown target environment"},
		{"reflect a.wgsl", ExitDone, `"stage": "fragment"`},
		{"loops a.wgsl", ExitDone, `loop \d+ in ridge, line 28: 4 trips\n.*induction +octave from 0, step 1`},
		{"loops --json a.spv", ExitDone, `^\[\n.*"tripCount": null`},
		{"cost a.wgsl", ExitDone, `^\w+: about \d+ cycles\n.*registers +\d+.*line \d+ +\d+% arithmetic +\S`},
		{"cost --json a.spv", ExitDone, `^\[\n.*"stage": "fragment".*"cycles": [1-9]`},
		{"--cost a.wgsl -o ok", ExitDone, `^a.wgsl: info: \w+: about \d+ cycles before and \d+ after`},
		{"--disable polish a.wgsl -o out", ExitBadUsage, "--disable takes one of .*loop-unroll"},
		{"assemble a.spvasm -o ok", ExitDone, "^$"},
		{"disassemble --raw-id a.spv", ExitDone, "%4 = OpFunction"},
		{"disassemble cut.spv", ExitBadInput, "^cut.spv: word"},
		{"--remarks a.wgsl -o ok", ExitDone, `a.wgsl:\d+:1: remark: loop`},
		{"--time-report --print-all a.spv -o ok", ExitDone, `; after .* ms `},
		{"--json a.spv -o ok", ExitDone, `^{"file":"a.spv","result":{"language":"spv","stats".*"costs":\[{"before":{"name":"main"`},
		{"--json --piece a.wgsl -o ok", ExitDone, `"costs":\[\]`},
	} {
		expect(t, c.line, c.status, c.pattern)
	}
	if _, err := os.Stat("out"); err == nil {
		t.Error("a failure left an output")
	}
}

func TestFolder(t *testing.T) {
	inFolder(t, map[string]string{"in/a.spv": "${a.spv}", "in/b.spv": "junk", "in/deep/c.WGSL": "${a.wgsl}", "in/d.bin": "${a.spv}",
		"in/notes.txt": "text"})
	for range 2 { // the second run must not read the first one's output
		expect(t, "--jobs 4 --to spvasm in -o in/out", ExitBadInput,
			`^in/b.spv: [^\n]*\nshaderopt: 3 shaders, \d+ to \d+ bytes [^\n]*; 1 failed\n$`)
	}
	if got := strings.Join(testenv.Files(t, "in/out", ".spvasm"), " "); got != "in/out/a.spvasm in/out/d.spvasm in/out/deep/c.spvasm" {
		t.Errorf("wrote %s", got)
	}
	if get(t, "in/out/deep/c.spvasm") != optimized(t, get(t, "a.wgsl"), "--to spvasm") {
		t.Error("a file differs in a folder")
	}
}

func TestFolderRefusesToWriteOneNameTwice(t *testing.T) {
	inFolder(t, map[string]string{"in/a.spv": "${a.spv}", "in/a.wgsl": "${a.wgsl}"})
	expect(t, "--to wgsl in -o in", ExitBadInput, "another input would also be written to in/a.wgsl")
	if get(t, "in/a.wgsl") != get(t, "a.wgsl") {
		t.Error("an input was overwritten")
	}
}

func TestFolderShowsProgressOnATerminal(t *testing.T) {
	inFolder(t, nil)
	var output bytes.Buffer
	Main(t.Context(), []string{".", "-o", "out"}, System{Stderr: &output, Terminal: true})
	if !regexp.MustCompile("^\r\x1b\\[K0/3.*\r\x1b\\[Kshaderopt: 3 shaders.*\n$").Match(output.Bytes()) {
		t.Errorf("got %q", &output)
	}
}

func TestInterruptLeavesTheOldFiles(t *testing.T) {
	inFolder(t, nil)
	before := get(t, "a.spv")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var output bytes.Buffer
	status := Main(ctx, []string{".", "-o", "."}, System{Stderr: &output})
	if names, _ := filepath.Glob("*"); status != ExitInterrupted || get(t, "a.spv") != before || len(names) != 4 {
		t.Errorf("status %d, files %v, output %s", status, names, &output)
	}
}

func TestReplacingKeepsLinksAndPermissions(t *testing.T) {
	inFolder(t, nil)
	want := optimized(t, get(t, "a.spv"), "")
	if err := errors.Join(os.Symlink("a.spv", "link.spv"), os.Chmod("a.spv", 0o640)); err != nil {
		t.Skip("this file system has no links:", err)
	}
	expect(t, "link.spv -o link.spv", ExitDone, "^$")
	if info, err := os.Stat("a.spv"); err != nil || info.Mode().Perm() != 0o640 || get(t, "a.spv") != want {
		t.Errorf("the link's target is %v, %v", info, err)
	}
}

func TestPiecesSourceMapsAndWarnings(t *testing.T) {
	inFolder(t, map[string]string{"in/a #1.wgsl": "#ifdef A\nfn f() { let long = b; } // c\n#endif\n",
		"dead.wgsl": "fn f() { return; _ = 1; }"})
	expect(t, "--piece --source-map in -o out", ExitDone, "1 shader")
	if got := get(t, "out/a #1.wgsl"); got != "#ifdef A\nfn f(){let a=b;}\n#endif\n" {
		t.Errorf("the piece became %q", got)
	}
	if got := get(t, "out/a #1.wgsl.map"); !strings.HasPrefix(got, `{"version":3,"sources":["../in/a%20%231.wgsl"],`) {
		t.Errorf("the map is %s", got)
	}
	expect(t, "--source-map a.wgsl -o -", ExitBadUsage, "must be a file")
	expect(t, "--source-map a.spv -o out.wgsl", ExitBadUsage, "needs WGSL")
	expect(t, "validate dead.wgsl", ExitDone, "dead.wgsl:1:18: warning: this code is unreachable")
}

func TestLink(t *testing.T) {
	inFolder(t, map[string]string{
		"v.wgsl": `struct O { @builtin(position) p: vec4f, @location(0) a: vec4f, @location(1) b: f32 }
			@vertex fn main(@location(0) p: vec4f) -> O { return O(p, p * 2, p.x); }`,
		"f.wgsl":     "enable f16; @fragment fn main(@location(0) a: vec4f) -> @location(0) vec4h { return vec4h(a); }",
		"wrong.wgsl": "@fragment fn main(@location(1) b: vec4f) -> @location(0) vec4f { return b; }",
	})
	expect(t, "link v.wgsl f.wgsl -o both.wgsl", ExitDone, `now named vertex_main.*b at location 1 is gone.*requiredFeatures: \["shader-f16"\]`)
	expect(t, "link both.wgsl -o out --to spv --json", ExitDone, `^\{"files":\["out.both.vertex.spv","out.both.fragment.spv"\]`)
	expect(t, "verify v.wgsl f.wgsl both.wgsl", ExitDone, "^both.wgsl: same")
	expect(t, "verify --pipeline both.wgsl out", ExitDone, "^out: same")
	expect(t, "verify v.wgsl f.wgsl v.wgsl", ExitBadInput, "B lacks a fragment shader")
	expect(t, "link v.wgsl wrong.wgsl -o x.wgsl", ExitBadInput, "^wrong.wgsl: error: at location 1 .*\nv.wgsl: info: the other side")
	expect(t, "link v.wgsl missing.wgsl -o x.wgsl", ExitBadInput, "^missing.wgsl: error")
	expect(t, "link v.wgsl f.wgsl -o x.spv", ExitBadUsage, "name a folder")
	expect(t, "link v.wgsl f.wgsl", ExitBadUsage, "name the output")
}
