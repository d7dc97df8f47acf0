package core_test

import (
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
)

// Hoisted work is done whether or not the loop would have come to it.
func TestDearWorkLeavesABranchOnlyIfTheLoopComesThereOften(t *testing.T) {
	for _, c := range []struct {
		trips, condition string
		isHoisted        bool
	}{
		{"3", "u.n == 7", false},
		{"64", "u.n == 7", true},
		{"3", "c.x > 0", true}, // some invocation of a wave nearly always takes it
	} {
		code := string(optimized(t, fragmentWith(`
			// @unroll(1)
			for (var i = 0; i < `+c.trips+`; i++) {
				c = sin(c) * cos(c) + fract(c) * floor(c.yzwx) - exp2(c) * ceil(c.wxyz) + sqrt(abs(c)) * trunc(c.zwxy) + round(c) * sign(c);
				if `+c.condition+` { c = tanh(c) * atan2(p.x, p.y); }
			}`), core.Options{Verify: true}))
		if isHoisted := strings.Index(code, "atan2(") < strings.Index(code, "for ("); isHoisted != c.isHoisted {
			t.Errorf("%s trips, if %s:\n%s", c.trips, c.condition, code)
		}
	}
}

func TestOnlyAnOverrideIsLeftToTheDriver(t *testing.T) {
	for bound, want := range map[string]bool{"count": true, "100": false} {
		source := append(fragmentWith("for (var i = u.n; i < "+bound+"; i++) { c *= p; }"), "override count = 100;"...)
		result, err := core.Optimize(source, core.Options{})
		if err != nil {
			t.Fatal(err)
		}
		isLeft := false
		for _, remark := range result.Remarks {
			isLeft = isLeft || strings.Contains(remark.Message, "the driver will know")
		}
		if isLeft != want {
			t.Errorf("up to %s: %v", bound, result.Remarks)
		}
	}
}
