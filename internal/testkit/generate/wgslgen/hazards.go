package wgslgen

import "fmt"

// Hazards are valid code that optimizing could turn into code that a browser refuses.

// Overrides lists overrides that every shader has, with values that are errors in careless arithmetic.
var Overrides = map[string][]string{
	"period": {"0", "-1", "3", "-2147483648"},
	"bits":   {"0", "31", "32", "4294967295"},
	"gain":   {"0", "-1", "2", "3e38"},
}

const hazardDeclarations = `var<private> many = period > 0 && 64 / period > 1;
var<private> history: array<vec4u, 260>;
fn wrap(x: i32, by: i32) -> i32 { if by <= 0 { return x; } return x % by + 100 / by; }
fn wrapBoth(x: vec2i, across: i32, down: i32) -> vec2i { if down == 0 { return x; } return x / vec2i(across, down); }
fn lowBits(x: u32, count: u32) -> u32 { if count >= 32 { return x; } return (x & ((1u << count) - 1)) ^ (x >> count); }
fn isSmall(x: f32) -> bool { if x <= 0 || x > 100 { return false; } return 1 / x > 0.3 && log2(x) + x * x < 50; }
fn fetch(row: Row, i: i32, count: i32) -> i32 { if i >= 0 && i < count { return row[i]; } return 0; }
fn push(list: ptr<function, array<u32, 16>>, x: u32) {
  for (var i = x & 7; i > 0; i--) { (*list)[i] += (*list)[i - 1]; }
  (*list)[x & 15] = x;
}
fn mixed(x: u32) -> u32 {
  var large: array<vec4u, 200>;
  large[x % 200] = input.b;
  large[input.b.x % 200].y += x;
  return large[input.b.y % 200].y + large[x % 200].x;
}
`

func (g *generator) declareHazards() {
	g.line("override period: i32 = %s;", pick(g, Overrides["period"]...))
	g.line("override bits: u32 = %s;", pick(g, Overrides["bits"]...))
	g.line("override gain: f32 = %s;", pick(g, Overrides["gain"]...))
	g.out.WriteString(hazardDeclarations)
}

func (g *generator) hazard() {
	switch g.IntN(7) {
	case 0, 1:
		g.guardedIndex()
	case 2, 3, 4:
		g.guardedArithmetic()
	case 5:
		g.largeArray()
	default:
		g.pointerArguments()
	}
}

// guardedIndex writes an index that is out of range only where it is not used. Unrolling or inlining makes it a constant.
func (g *generator) guardedIndex() {
	row, count := g.variable("Row"), "("+g.variable("i32")+" & 3)"
	if g.chance(40) {
		g.line("note(u32(fetch(%s, %s, %s)));", row, pick(g, "2", "3", "-1", "period", "i32(bits)"), count)
		return
	}
	i := g.fresh("n")
	index, guard := i+" + 1", i+" + 1 < "+count
	if g.chance(50) {
		index, guard = i+" - 1", i+" > "+count
	}
	g.nested(fmt.Sprintf("for (var %s = 0; %[1]s < 4; %[1]s++) ", i), func() {
		g.line("if %s { note(u32(%s[%s])); }", guard, pick(g, row, "items[0].row", "input.b"), index)
	})
}

// guardedArithmetic computes with overrides, or with constants, behind guards that keep the errors away.
func (g *generator) guardedArithmetic() {
	switch g.IntN(6) {
	case 0:
		g.line("note(u32(wrap(%s, %s)));", g.expression("i32", 1), pick(g, "period", "period", "0", "-period"))
	case 1:
		g.line("note(u32(wrapBoth(%s, %s, %s).x));", g.variable("vec2i"), pick(g, g.variable("i32"), "0"), pick(g, "period", g.variable("i32")))
	case 2:
		g.line("note(lowBits(%s, %s));", g.expression("u32", 1), pick(g, "bits", "bits + 1", g.variable("u32")))
	case 3:
		g.line("note(u32(isSmall(%s)));", pick(g, "gain", "-gain"))
	case 4:
		g.line("note(u32(%s && many));", g.variable("bool"))
	default:
		g.line("note(u32(%s %s));", g.variable("bool"), pick(g, "&& (period > 0 && 64 / period > 1)", "|| (bits > 31 || (1u << bits) > 8)"))
	}
}

// largeArray uses variables that fit in WGSL's limits where they are, and not when they are brought together.
func (g *generator) largeArray() {
	if g.chance(30) {
		g.line("history[%s %% 260].x += hash;", g.variable("u32"))
		g.line("note(history[%s %% 260].x);", g.variable("u32"))
		return
	}
	for range 1 + g.IntN(3) {
		g.line("note(mixed(%s));", g.variable("u32"))
	}
}

func (g *generator) pointerArguments() {
	for range 1 + g.IntN(3) {
		list := g.fresh("list")
		g.line("var %s: array<u32, 16>;", list)
		for range 1 + g.IntN(2) {
			g.line("push(&%s, %s);", list, g.variable("u32"))
		}
		g.line("note(%s[%s & 15]);", list, g.variable("u32"))
	}
}
