package wgsldiff

import (
	"fmt"
	"maps"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

type recorder struct {
	testing.TB
	errors []string
}

func (r *recorder) Error(message ...any) { r.errors = append(r.errors, fmt.Sprint(message...)) }

func TestRejectionsAreKeyedByName(t *testing.T) {
	testenv.StandIn(t, "wgsldiff", `echo "$2/b.wgsl: 1:1 $(cat "$2/b.wgsl")"; echo "1 rejected"; exit 1`)
	got := Rejected(t, Shaders{"a.wgsl": "good", "b.wgsl": "bad"})
	if !maps.Equal(got, map[string]string{"b.wgsl": "1:1 bad"}) {
		t.Errorf("got %v", got)
	}
}

func TestOnlyADifferenceFailsTheTest(t *testing.T) {
	testenv.StandIn(t, "wgsldiff", `cmp -s "$1/a.wgsl" "$2/a.wgsl" && echo "a.wgsl: same" || echo "a.wgsl: DIFFERENT"`)
	for after, want := range map[string]int{"x": 0, "y": 1} {
		r := recorder{TB: t}
		Same(&r, Shaders{"a.wgsl": "x"}, Shaders{"a.wgsl": after})
		if len(r.errors) != want {
			t.Errorf("x against %s: %v", after, r.errors)
		}
	}
}
