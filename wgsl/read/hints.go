package read

import (
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// WGSL has no attribute for unrolling, so a comment before a loop stands for one:
//
//	// @unroll      all trips
//	// @unroll(4)   four trips in each round
//	// @unroll(1)   leave it as it is

// loopControl is the SPIR-V loop control that the comments before a loop ask for, or nil.
func (r *Reader) loopControl(loop nodeID) []uint32 {
	tokens, first := r.src.Tokens, r.src.Nodes[loop].First
	// The comment may come before the loop's own attributes, each of which is "@diagnostic(...)".
	for {
		if control := controlIn(r.src.Source[tokens[first-1].End:tokens[first].Start]); control != nil {
			return control
		}
		if tokens[first-1].Kind != syntax.RParen {
			return nil
		}
		first--
		for first > 1 && tokens[first].Kind != syntax.At {
			first--
		}
	}
}

// controlIn reads the last hint in the blanks and comments between two tokens. A comment that only mentions one is not a hint.
func controlIn(gap string) (control []uint32) {
	if !strings.Contains(gap, "@unroll") {
		return nil
	}
	for _, line := range syntax.Lines(gap) {
		comment, isComment := strings.CutPrefix(strings.TrimSpace(line), "//")
		rest, isHint := strings.CutPrefix(strings.TrimSpace(comment), "@unroll")
		if !isComment || !isHint {
			continue
		}
		rest, hasFactor := strings.CutPrefix(strings.TrimLeft(rest, " \t"), "(")
		factorText, _, _ := strings.Cut(rest, ")")
		switch factor, err := strconv.ParseUint(strings.TrimSpace(factorText), 10, 16); {
		case !hasFactor && (rest == "" || strings.Contains(line, "@unroll ")):
			control = []uint32{spirv.LoopControlUnroll}
		case !hasFactor || err != nil || factor == 0:
		case factor == 1:
			control = []uint32{spirv.LoopControlDontUnroll}
		default:
			control = []uint32{spirv.LoopControlPartialCount, uint32(factor)}
		}
	}
	return control
}
