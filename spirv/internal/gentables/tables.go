package main

import (
	"cmp"
	"fmt"
	"log"
	"slices"
	"strconv"
	"strings"
)

// A pool stores lists end to end, each distinct list once.
type pool struct {
	items []string
	seen  map[string]int
}

func (p *pool) add(list []string) string {
	if len(list) == 0 {
		return "span{}"
	}
	key := strings.Join(list, ",")
	start, ok := p.seen[key]
	if !ok {
		if p.seen == nil {
			p.seen = map[string]int{}
		}
		start = len(p.items)
		p.seen[key] = start
		p.items = append(p.items, list...)
	}
	return fmt.Sprintf("span{%d, %d}", start, len(list))
}

// tables collects the Go source of the constants and the static data.
type tables struct {
	constants, names                   strings.Builder
	entries, aliases, opIndex          []string
	kinds, kindIdents, sets, setIdents []string
	classes, extensionNames            []string
	operands, capabilities, extensions pool
	opCount                            int
}

func newTables(core grammar) *tables {
	t := &tables{classes: []string{"ClassNone"}}
	t.constants.WriteString("// The core instructions.\nconst (\n")
	for i, e := range sorted(core.Instructions) {
		fmt.Fprintf(&t.constants, "%s Op = %d\n", e.Opname, e.Opcode)
		t.opIndex = append(t.opIndex, fmt.Sprintf("%s: %d", e.Opname, i+1))
	}
	t.constants.WriteString(")\n\n")
	t.opCount = len(core.Instructions)
	t.addEntries(core.Instructions, nil)
	for _, k := range core.Kinds {
		t.addKind(k, k.Kind, nil)
		if len(k.Enumerants) > 0 {
			t.addConstants("The values of Kind"+k.Kind, k.Enumerants, k.Kind+"%s = %d")
		}
	}
	return t
}

func (t *tables) addSet(set extSet, g grammar) {
	local := map[string]string{}
	for _, k := range g.Kinds {
		local[k.Kind] = set.ident + k.Kind
	}
	if !strings.HasPrefix(set.importName, "NonSemantic.") { // whose operands are all ids
		for _, k := range g.Kinds {
			t.addKind(k, local[k.Kind], local)
		}
	}
	t.setIdents = append(t.setIdents, "Set"+set.ident)
	t.sets = append(t.sets, fmt.Sprintf("Set%s: {%s, %s}", set.ident, t.name(set.importName), t.addEntries(g.Instructions, local)))
	switch set.ident {
	case "GLSL":
		t.addConstants("The instructions of GLSL.std.450, as opcodes of their own", g.Instructions, "GLSL%s = OpGLSL + %d")
	case "ShaderDebugInfo":
		t.addConstants("The instructions of NonSemantic.Shader.DebugInfo", g.Instructions, "%s = %d")
	}
}

func (t *tables) addConstants(title string, entries []entry, layout string) {
	fmt.Fprintf(&t.constants, "// %s.\nconst (\n", title)
	for _, e := range entries {
		fmt.Fprintf(&t.constants, layout+"\n", e.name(), e.number())
	}
	t.constants.WriteString(")\n\n")
}

func (t *tables) addKind(k kind, ident string, local map[string]string) {
	t.kindIdents = append(t.kindIdents, "Kind"+ident)
	t.kinds = append(t.kinds, fmt.Sprintf("Kind%s: {%s, %s, Category%s}",
		ident, t.name(k.Kind), t.addEntries(k.Enumerants, local), strings.Replace(k.Category, "Id", "ID", 1)))
}

func (t *tables) addEntries(entries []entry, localKinds map[string]string) string {
	start := len(t.entries)
	for _, e := range sorted(entries) {
		for _, alias := range e.Aliases {
			t.aliases = append(t.aliases, fmt.Sprintf("{%s, %d}", t.name(alias), len(t.entries)))
		}
		t.entries = append(t.entries, t.entrySource(e, localKinds))
	}
	return fmt.Sprintf("span{%d, %d}", start, len(entries))
}

func (t *tables) entrySource(e entry, localKinds map[string]string) string {
	var operands, capabilities, extensions []string
	var hasType, hasResult bool
	for _, o := range slices.Concat(e.Operands, e.Parameters) {
		switch o.Kind {
		case "IdResultType":
			hasType = true
		case "IdResult":
			hasResult = true
		default:
			count := map[string]string{"": "One", "?": "Optional", "*": "Variadic"}[o.Quantifier]
			operands = append(operands, fmt.Sprintf("{Kind%s, %s}", cmp.Or(localKinds[o.Kind], o.Kind), count))
		}
	}
	for _, c := range e.Capabilities {
		capabilities = append(capabilities, "Capability"+c)
	}
	for _, x := range e.Extensions {
		extensions = append(extensions, strconv.Itoa(intern(&t.extensionNames, x)))
	}
	class := "Class" + strings.NewReplacer("-", "", "_and_", "And", "_", "", "@exclude", "Vendor").Replace(cmp.Or(e.Class, "None"))
	intern(&t.classes, class)
	return fmt.Sprintf("{%d, %s, %s, %s, %s, %s, %s, %s, %t, %t}, // %s", e.number(), t.name(e.name()),
		t.operands.add(operands), t.capabilities.add(capabilities), t.extensions.add(extensions),
		version(e.Version, "0"), version(e.LastVersion, "NoVersion"), class, hasType, hasResult, e.name())
}

func (t *tables) name(s string) string {
	start := strings.Index(t.names.String(), s)
	if start < 0 {
		start = t.names.Len()
		t.names.WriteString(s)
	}
	return fmt.Sprintf("span{%d, %d}", start, len(s))
}

func (t *tables) constantsSource() string {
	enum := func(title, first string, rest []string) string {
		return fmt.Sprintf("// %s.\nconst (\n%s = iota\n%s\n)\n\n", title, first, strings.Join(rest, "\n"))
	}
	return t.constants.String() +
		enum("The kinds of operand", "KindNone Kind", t.kindIdents) +
		enum("The classes of instruction", "ClassNone Class", t.classes[1:]) +
		enum("The extended instruction sets", "SetUnknown Set", t.setIdents)
}

func (t *tables) tablesSource() string {
	var extensionSpans []string
	for _, x := range t.extensionNames {
		extensionSpans = append(extensionSpans, t.name(x))
	}
	array := func(name, element string, items []string) string {
		return fmt.Sprintf("var %s = [...]%s{\n%s,\n}\n\n", name, element, strings.Join(items, ",\n"))
	}
	return fmt.Sprintf("const opCount = %d\n\nvar entries = [...]Entry{\n%s\n}\n\n", t.opCount, strings.Join(t.entries, "\n")) +
		array("opIndex", "uint16", t.opIndex) + array("aliases", "alias", t.aliases) +
		array("kinds", "kindInfo", t.kinds) + array("sets", "setInfo", t.sets) +
		array("operandPool", "Operand", t.operands.items) + array("capabilityPool", "uint16", t.capabilities.items) +
		array("extensionPool", "Extension", t.extensions.items) + array("extensionNames", "span", extensionSpans) +
		fmt.Sprintf("const names = %q\n", t.names.String())
}

func (e entry) name() string { return e.Opname + e.Enumerant }

func (e entry) number() uint32 {
	if e.Value == nil {
		return e.Opcode
	}
	n, err := strconv.ParseUint(strings.Trim(string(e.Value), `"`), 0, 32)
	if err != nil {
		log.Fatal(err)
	}
	return uint32(n)
}

func sorted(entries []entry) []entry {
	return slices.SortedStableFunc(slices.Values(entries), func(a, b entry) int { return cmp.Compare(a.number(), b.number()) })
}

func intern(list *[]string, s string) int {
	if !slices.Contains(*list, s) {
		*list = append(*list, s)
	}
	return slices.Index(*list, s)
}

func version(v, absent string) string {
	if v == "None" {
		return "NoVersion"
	}
	return cmp.Or(strings.TrimPrefix(v, "1."), absent)
}
