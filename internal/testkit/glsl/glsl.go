// Package glsl gives tests the SPIR-V of their GLSL and HLSL shaders.
package glsl

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/asm"
)

// Compile runs glslang on a file whose name gives its stage, such as a.frag or a.frag.hlsl, for an environment.
func Compile(t testing.TB, path, env string) []byte {
	t.Helper()
	out := filepath.Join(t.TempDir(), "shader.spv")
	args := []string{"-V", "--target-env", env, path, "-o", out}
	if filepath.Ext(path) == ".hlsl" {
		args = append(args, "-D", "-Od", "-e", "main")
	}
	if log, err := exec.Command(testenv.Tool(t, "glslang"), args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	return testenv.Read(t, out)
}

// Saved is Compile for Vulkan 1.1, on machines without glslang too: it assembles the .spvasm file beside the shader.
// If the shader has changed, it writes that file again and fails the test, so that the new one gets committed.
func Saved(t testing.TB, path string) []byte {
	t.Helper()
	source := bytes.ReplaceAll(testenv.Read(t, path), []byte("\r"), nil)
	stamp := fmt.Appendf(nil, "; Compiled from %s, whose checksum was %08x.", filepath.Base(path), crc32.ChecksumIEEE(source))
	text, err := os.ReadFile(path + ".spvasm")
	if err != nil || !bytes.HasPrefix(text, stamp) {
		var module spirv.Module
		if err := module.Decode(Compile(t, path, "vulkan1.1")); err != nil {
			t.Fatal(err)
		}
		text = asm.Disassemble(append(stamp, '\n'), &module, asm.Format{})
		if err := os.WriteFile(path+".spvasm", text, 0o666); err != nil {
			t.Fatal(err)
		}
		t.Errorf("%s.spvasm was out of date, and has been written again", path)
	}
	words, err := asm.Assemble(text, asm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return spirv.AppendBytes(nil, words, false)
}
