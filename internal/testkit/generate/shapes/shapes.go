// Package shapes makes WGSL shaders of any size, for measuring growth.
package shapes

import (
	"fmt"
	"strings"
)

// Buffer declares the array a.
const Buffer = "@group(0) @binding(0) var<storage, read_write> a: array<u32, 64>;\n"

// Repeat joins n copies of a text, in which $n is the copy's number and $m the next.
func Repeat(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.NewReplacer("$n", fmt.Sprint(i), "$m", fmt.Sprint(i+1)).Replace(text) + "\n")
	}
	return all.String()
}

// Entry is a compute shader's entry point.
func Entry(body string) string { return "@compute @workgroup_size(1) fn main() {\n" + body + "}\n" }

// All make shaders that grow in one way each.
var All = []struct {
	Name string
	Make func(n int) string
}{
	{"loops", func(n int) string {
		return Buffer + Entry("var s = 1u;\n"+
			Repeat(n, "for (var i = 0u; i < a[$n & 63]; i++) { s = s * 3u + a[i & 63u]; a[s & 63u] = i; }")+"a[0] = s;")
	}},
	{"branches", func(n int) string {
		return Buffer + Entry(Repeat(n, "var x$n = a[$n & 63] + $nu;")+"var x"+fmt.Sprint(n)+" = 0u;\n"+
			Repeat(n, "if (x$n > 9u) { x$m += a[x$n & 63u]; }")+Repeat(n, "a[0] ^= x$n;"))
	}},
	{"returns", func(n int) string {
		return Buffer + "var<private> p: u32;\nfn f() -> u32 {\n" + Repeat(n, "p += a[$n & 63]; if (p == $nu) { return p + 1u; }") +
			"return 0u; }\n" + Entry("a[0] = f() + p;")
	}},
	{"variables", func(n int) string {
		return Buffer + Entry(Repeat(n, "var x$n = 0u;")+
			Repeat(n, "if (a[$n & 63] > 3u) { x$n = a[a[1] & 63u]; if (x$n == 7u) { return; } }")+Repeat(n, "a[0] ^= x$n;"))
	}},
	{"breaks", func(n int) string {
		return Buffer +
			Entry("var s = 0u;\nfor (var i = 0u; i < a[0]; i++) {\n"+Repeat(n, "s += a[s & 63u]; if (s == $nu) { break; }")+"}\na[0] = s;")
	}},
	{"calls", func(n int) string {
		return Buffer + Repeat(n, "fn f$n(x: u32) -> u32 { a[x & 63u] = x; return x * $nu + a[1]; }") +
			Entry("var s = a[0];\n"+Repeat(n, "s = f$n(s);")+"a[0] = s;")
	}},
	{"chain", func(n int) string {
		return Buffer + Repeat(n, "fn f$n(x: u32) -> u32 { a[x & 63u] = x; return f$m(x * 3u + a[1]); }") +
			fmt.Sprintf("fn f%d(x: u32) -> u32 { return x; }\n", n) + Entry("a[0] = f0(a[0]);")
	}},
	{"stores", func(n int) string {
		return "@group(0) @binding(0) var<storage, read_write> a: array<u32, 1000000>;\n" + Entry(Repeat(n, "a[$n] = a[$m] + 1u;"))
	}},
	{"constants", func(n int) string {
		return Buffer + Entry("var s = a[0];\n"+Repeat(n, "s = (s ^ $m7u) * $m3u;")+"a[0] = s;")
	}},
	{"cases", func(n int) string {
		return Buffer + Entry("var s = 0u;\nswitch (a[0]) {\n"+Repeat(n/4, "case $nu: { s = a[$n & 63] + 1u; }")+"default: {} }\na[0] = s;")
	}},
	{"nests", func(n int) string {
		depth := min(n/100+2, 50)
		nest := Repeat(depth, "for (var i$n = 0u; i$n < a[$n]; i$n++) { s += i$n;") + strings.Repeat("}", depth)
		return Buffer + Entry("var s = 0u;\n"+strings.Repeat(nest, n/depth)+"a[0] = s;")
	}},
}
