package core_test

import (
	"bytes"
	"regexp"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// Names must not switch any rule, so a shader gives the same code with them and without.
func TestStrippingWGSLFirstOrLastGivesTheSameCode(t *testing.T) {
	names := regexp.MustCompile(`\$\w+`)
	for _, path := range testenv.Files(t, "../testdata/wgsl/traps", ".wgsl") {
		source := testenv.Read(t, path)
		var programs [2]string
		for i, strip := range []bool{false, true} {
			result, err := core.Optimize(source, core.Options{Level: core.LevelSpeed, StripDebug: strip, PrintAll: true})
			if err != nil {
				t.Fatal(path, err)
			}
			programs[i] = names.ReplaceAllString(result.Trace[len(result.Trace)-1].Text, "")
		}
		if programs[0] != programs[1] {
			t.Errorf("%s with names:\n%s\nand without:\n%s", path, programs[0], programs[1])
		}

		named, err := core.Optimize(source, core.Options{To: core.SPIRV})
		if err != nil {
			continue // it has no form in SPIR-V
		}
		stripped, err := core.Optimize(source, core.Options{To: core.SPIRV, StripDebug: true})
		if err != nil || !bytes.Equal(mustOptimize(t, stripped.Code, "strip-debug"), mustOptimize(t, named.Code, "strip-debug")) {
			t.Errorf("%s: the SPIR-V depends on when it is stripped", path)
		}
	}
}
