package reduce

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/read"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// WGSL starts a search on a valid source. What a candidate keeps of it is spelled as it was.
func WGSL(source []byte, allowNontermination bool) *Search {
	return newSearch(&wgslLanguage{table: wgslSteps(), sites: map[int][]node{}}, source, allowNontermination)
}

type node = syntax.NodeID

// A wgslStep edits the nodes that it wants.
type wgslStep struct {
	wants func(*source, node) bool
	edit  func(*text, node)
}

func wgslSteps() []wgslStep {
	unreachableStep := wgslStep{(*source).isUnreachable, (*text).remove}
	return []wgslStep{
		unreachableStep,
		{(*source).isFunction, (*text).remove},
		{(*source).isCompound, (*text).remove},
		{(*source).isSimple, (*text).remove},
		unreachableStep,
		{(*source).isCompound, (*text).keepBody},
		{(*source).isElse, (*text).keepElse},
		{(*source).isElse, (*text).removeElse},
		{kind(syntax.Case), (*text).remove},
		{kind(syntax.Case), (*text).keepCase},
		{kind(syntax.Assign), (*text).discardValue},
		{(*source).isComputed, (*text).zero},
		{hasOperand(0), keepOperand(0)},
		{hasOperand(1), keepOperand(1)},
		{(*source).isComputed, (*text).one},
		{kind(syntax.Result), (*text).removeResult},
		{kind(syntax.Param), (*text).remove},
		{kind(syntax.Field), (*text).remove},
		{(*source).isGlobal, (*text).remove},
		{(*source).isUsedOnce, (*text).inline},
		{kind(syntax.Attribute), (*text).remove},
		{(*source).isFirst, (*text).tidy},
	}
}

type wgslLanguage struct {
	best     source
	measured check.Module
	table    []wgslStep
	sites    map[int][]node // by step, filled when the step is first counted
}

func (l *wgslLanguage) steps() []traits { return make([]traits, len(l.table)) }

func (l *wgslLanguage) load(shader []byte) {
	l.best.load(string(shader))
	clear(l.sites)
}

func (l *wgslLanguage) count(step int) int {
	if _, found := l.sites[step]; !found {
		s := &l.best
		sites := slices.DeleteFunc(slices.Clone(s.order), func(id node) bool { return !l.table[step].wants(s, id) })
		slices.SortStableFunc(sites, func(a, b node) int { return cmp.Compare(s.gain(b), s.gain(a)) })
		l.sites[step] = sites
	}
	return len(l.sites[step])
}

func (l *wgslLanguage) apply(step, from, to int) []byte {
	t := &text{source: &l.best, edits: make([]tokenEdit, len(l.best.Tokens))}
	for _, id := range l.sites[step][from:to] {
		if t.isIntact(id) {
			l.table[step].edit(t, id)
		}
	}
	return t.spell()
}

// measure counts statements and declarations first, because removing one may turn its name into a longer zero.
func (l *wgslLanguage) measure(shader []byte) (size, bool) {
	if len(shader) == 0 || l.measured.Check(string(shader)) != nil {
		return size{}, false
	}
	statements := 0
	for i := range l.measured.Nodes {
		if l.measured.Nodes[i].Kind >= syntax.Block {
			statements++
		}
	}
	return size{statements, len(l.measured.Tokens), len(shader)}, true
}

func (l *wgslLanguage) loops(m *ir.Module) (bool, error) {
	if !slices.ContainsFunc(l.measured.Nodes, func(n syntax.Node) bool { return isLoop(n.Kind) }) {
		return false, nil
	}
	return true, new(read.Reader).Read(m, &l.measured, read.Options{Dialect: ir.WGSL})
}
