package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

func constantShader(value string) string {
	return "@fragment fn main() -> @location(0) vec4f { return vec4f(" + value + "); }"
}

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Skip("this file system has no links:", err)
	}
}

func TestFolderNeverOverwritesAnotherInput(t *testing.T) {
	one, two := constantShader("1"), constantShader("2")
	inFolder(t, map[string]string{"src/a.wgsl": one, "src/src/a.wgsl": two, "src/z.wgsl": one, "linked/keep": ""})
	link(t, ".", "here")
	link(t, "../src/z.wgsl", "linked/a.wgsl")
	absolute, _ := os.Getwd()
	for _, line := range []string{"src -o .", "src -o here", "here/src -o src/..", "src -o " + absolute, "src -o linked"} {
		expect(t, line, ExitBadInput, `would overwrite the input \S*src/[az].wgsl; nothing was written`)
		if _, err := os.Stat("z.wgsl"); err == nil || get(t, "src/a.wgsl") != one || get(t, "src/z.wgsl") != one {
			t.Fatalf("%s wrote something", line)
		}
	}
	expect(t, "src -o here/src", ExitDone, "3 shaders")
}

func TestFolderFollowsLinks(t *testing.T) {
	inFolder(t, map[string]string{"in/own/a.wgsl": constantShader("1"), "elsewhere/b.wgsl": constantShader("2")})
	link(t, "../elsewhere", "in/linked")
	link(t, "own", "in/twice")
	link(t, "..", "in/own/back")
	link(t, "../a.spv", "in/c.bin")
	expect(t, "--to wgsl in -o out", ExitDone, "4 shaders")
	if got := strings.Join(testenv.Files(t, "out", ".wgsl"), " "); got != "out/c.wgsl out/linked/b.wgsl out/own/a.wgsl out/twice/a.wgsl" {
		t.Errorf("wrote %s", got)
	}
	expect(t, "in -o in", ExitDone, "3 shaders")
}

func TestFolderWithANameInLatin1(t *testing.T) {
	inFolder(t, map[string]string{"in/z.wgsl": constantShader("1")})
	if err := writeInFolder("in/caf\xe9/a.wgsl", []byte(constantShader("2"))); err != nil {
		t.Skip("this file system takes only UTF-8:", err)
	}
	expect(t, "in -o out", ExitDone, "2 shaders")
	expect(t, "verify in out", ExitDone, "2 same")
}

func TestVerify(t *testing.T) {
	const library = "fn twice(x: f32) -> f32 { return x * 2; }"
	inFolder(t, map[string]string{"one.wgsl": constantShader("1"), "two.wgsl": constantShader("2"), "library.wgsl": library})
	for name, language := range map[string]string{"a.spv": "spv", "a.spvasm": "spvasm", "a.wgsl": "wgsl"} { // the examples take long
		put(t, name, optimized(t, constantShader("3"), "--to "+language))
	}
	expect(t, ". -o out", ExitDone, "6 shaders")
	expect(t, "verify . out", ExitDone, "library.wgsl: skipped: a library.*5 same, 0 different, 1 skipped\n$")
	expect(t, "verify --strict . out", ExitBadInput, "1 failed")
	put(t, "new.wgsl", constantShader("4"))
	expect(t, "verify . out", ExitBadInput, "new.wgsl: different: B is missing")
	expect(t, "verify one.wgsl two.wgsl", ExitBadInput, "^one.wgsl: different: .*A gives 1, B gives 2")
	expect(t, "verify --json one.wgsl one.wgsl", ExitDone, `^{"file":"one.wgsl","verdict":"same"`)
	expect(t, "verify one.wgsl none.wgsl", ExitBadInput, "^none.wgsl: error: no such file")
	expect(t, "verify a.frag one.wgsl", ExitBadInput, "^a.frag: error: this is GLSL")
	expect(t, "verify one.wgsl out", ExitBadUsage, "two files or two folders")
	expect(t, "verify - -", ExitBadUsage, "only one shader")
}

func TestANameAppliesToTheShadersOfAFolderThatHaveIt(t *testing.T) {
	scaled := "@group(0) @binding(0) var<uniform> scale: f32;\n" + constantShader("scale")
	inFolder(t, map[string]string{"in/a.wgsl": constantShader("1"), "in/b.wgsl": scaled})
	expect(t, "--set scale=2 --expect scales=2 in -o out", ExitBadUsage, `no shader in the folder has .* "scales"`)
	expect(t, "--set scale=2,3 in -o out", ExitBadUsage, `b.wgsl: the uniform scale is f32`)
	if _, err := os.Stat("out"); err == nil {
		t.Error("something was written")
	}
	expect(t, "--set scale=2 in -o out", ExitDone, "2 shaders")
	if code := get(t, "out/b.wgsl"); !strings.Contains(code, "vec4f(2.0)") {
		t.Error(code)
	}
	expect(t, "verify --set scale=2 in out", ExitDone, "2 same")
}
