package core

import (
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// A SourceMap leads from WGSL output to its input, in the standard format of ECMA-426.
type SourceMap struct {
	Version int `json:"version" ts:"3"`
	// Sources names the one input. It is "input.wgsl", except on the command line.
	Sources        []string `json:"sources"`
	SourcesContent []string `json:"sourcesContent"`
	Names          []string `json:"names"`
	Mappings       string   `json:"mappings"`
}

func newSourceMap(input, output string, marks []wgsl.Mark) *SourceMap {
	from, to := newTextIndex(input), newTextIndex(output)
	var text []byte
	var last struct{ output, input position }
	for i, mark := range marks {
		if i+1 < len(marks) && marks[i+1].Output == mark.Output {
			continue // the later one is about a smaller part
		}
		at, origin := to.position(mark.Output), from.position(mark.Input)
		if len(text) > 0 && at.line == last.output.line {
			if origin == last.input {
				continue
			}
			text = append(text, ',')
		}
		for last.output.line < at.line {
			text = append(text, ';')
			last.output = position{line: last.output.line + 1}
		}
		const source = 0
		segment := [...]int{at.column - last.output.column, source, origin.line - last.input.line, origin.column - last.input.column}
		for _, change := range segment {
			text = appendVLQ(text, change)
		}
		last.output, last.input = at, origin
	}
	return &SourceMap{
		Version: 3, Sources: []string{"input.wgsl"}, SourcesContent: []string{input}, Names: []string{}, Mappings: string(text),
	}
}

// appendVLQ writes a number in base 64, five bits at a time, with its sign in the lowest bit.
func appendVLQ(text []byte, n int) []byte {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	const more = 32
	bits := n << 1
	if n < 0 {
		bits = -n<<1 | 1
	}
	for ; bits >= more; bits /= more {
		text = append(text, digits[more+bits%more])
	}
	return append(text, digits[bits])
}

// A position counts from 0, the column in UTF-16 units.
type position struct{ line, column int }

// A textIndex turns offsets in bytes into positions.
type textIndex struct {
	lines []int32 // the offset of each line
	units []int32 // by offset, the UTF-16 units before it
}

func newTextIndex(text string) textIndex {
	index := textIndex{lines: []int32{0}, units: make([]int32, len(text)+1)}
	var units int32
	for i, r := range text {
		index.units[i] = units
		units += int32(utf16.RuneLen(r))
		if r == '\n' {
			index.lines = append(index.lines, int32(i+1))
		}
	}
	index.units[len(text)] = units
	return index
}

func (t *textIndex) position(offset int32) position {
	next, _ := slices.BinarySearch(t.lines, offset+1)
	return position{next - 1, int(t.units[offset] - t.units[t.lines[next-1]])}
}

// markTokens makes each token of a text lead to itself.
func markTokens(tree *syntax.Tree) (marks []wgsl.Mark) {
	for _, token := range tree.Tokens[:len(tree.Tokens)-1] {
		marks = append(marks, wgsl.Mark{Output: int32(token.Start), Input: int32(token.Start)})
	}
	return marks
}

// markDeclarations adds to the writer's marks, which are about code, those of the module-scope declarations and
// their members and parameters. These are found by name.
func markDeclarations(marks []wgsl.Mark, input, output *check.Module, renames []wgsl.Rename) []wgsl.Mark {
	originals := map[string]syntax.NodeID{}
	for _, s := range input.Symbols[1:input.Globals] {
		originals[input.Word(s.Node)] = s.Node
	}
	for _, rename := range renames {
		originals[rename.To] = originals[rename.From]
	}
	markToken := func(to, from syntax.TokenID) {
		marks = append(marks, wgsl.Mark{Output: int32(output.Tokens[to].Start), Input: int32(input.Tokens[from].Start)})
	}
	mark := func(to, from *syntax.Node) {
		markToken(to.First, from.First)
		markToken(to.Token, from.Token)
	}
	for _, s := range output.Symbols[1:output.Globals] {
		original := originals[output.Word(s.Node)]
		to, from := &output.Nodes[s.Node], &input.Nodes[original]
		if original == 0 {
			continue
		}
		if output.Text(s.Node) == strings.ReplaceAll(input.Text(original), "\r\n", "\n") { // as in a library
			for i := range to.Last - to.First + 1 {
				markToken(to.First+i, from.First+i)
			}
			continue
		}
		mark(to, from)
		hasParts := to.Kind == from.Kind && (to.Kind == syntax.Struct || to.Kind == syntax.Func)
		if hasParts && output.Len(to.C) == input.Len(from.C) {
			for a, b := to.C, from.C; a != 0; a, b = output.Nodes[a].Next, input.Nodes[b].Next {
				mark(&output.Nodes[a], &input.Nodes[b])
			}
		}
	}
	return wgsl.SortMarks(marks)
}
