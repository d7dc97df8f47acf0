package core

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// minifyPiece is [Optimize] under [Options.Piece].
func minifyPiece(input []byte, options Options) (result Result, err error) {
	options.From = cmp.Or(options.From, WGSL) // a piece may start with anything
	w, err := acquire(input, &options)
	if err != nil {
		return result, err
	}
	defer w.release()
	isWork := func(pass string) bool { return pass != PassSpeed && pass != PassSize && pass != passStripDebug }
	needsWhole := options.Verify || options.Cost || options.EntryPoint != "" || len(options.Constants)+len(options.Expect) > 0
	switch {
	case w.from != WGSL || cmp.Or(options.To, WGSL) != WGSL:
		return result, NewError(BadUsage, "--piece reads and writes only WGSL")
	case needsWhole || slices.ContainsFunc(options.Passes, isWork):
		return result, NewError(BadUsage, "--piece only drops comments and spaces and renames locals; "+
			"passes, --set, --expect, --entry-point, --cost and --verify need a whole shader")
	case len(w.source) > syntax.MaxSource:
		return result, NewError(BadInput, "the piece is larger than the limit of "+strconv.Itoa(syntax.MaxSource>>20)+" MiB")
	}
	source, z := string(w.source), &w.text.piece
	if fault := syntax.CheckEncoding(source); fault != nil {
		return result, w.wgslError(fault)
	}
	z.WantsMarks = options.SourceMap
	result = Result{Code: z.Append(make([]byte, 0, len(source)/2), source), Language: WGSL}
	result.Stats = Stats{InputBytes: len(input), OutputBytes: len(result.Code), TokensOnly: true, Holes: z.Unknowns}
	if options.SourceMap {
		result.SourceMap = newSourceMap(source, string(result.Code), z.Marks)
	}
	return result, nil
}
