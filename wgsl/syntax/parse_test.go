package syntax

import (
	"strings"
	"testing"
)

// shape spells an expression with every operator and template list made explicit.
func shape(t *Tree, id NodeID) string {
	list := func(head NodeID) string {
		var items []string
		for item := range t.List(head) {
			items = append(items, shape(t, item))
		}
		return strings.Join(items, ", ")
	}
	switch n := t.Nodes[id]; {
	case n.Kind == Binary:
		return "(" + shape(t, n.A) + " " + n.Op.String() + " " + shape(t, n.B) + ")"
	case n.Kind == Unary:
		return "(" + n.Op.String() + shape(t, n.A) + ")"
	case n.Kind == Paren:
		return shape(t, n.A)
	case n.Kind == Call:
		return shape(t, n.A) + "(" + list(n.B) + ")"
	case n.Kind == Ident && n.A != 0:
		return t.Word(id) + "{" + list(n.A) + "}"
	}
	return t.Text(id)
}

func TestExpressions(t *testing.T) {
	var tree Tree
	for source, want := range map[string]string{
		"a + b * c - d":              "((a + (b * c)) - d)",
		"a < b || c > d":             "((a < b) || (c > d))",
		"a << b < c":                 "((a << b) < c)",
		"a--b * c":                   "(a - ((-b) * c))",
		"-a.b[0]":                    "(-a.b[0])",
		"f(a < b, (c > d))":          "f((a < b), (c > d))",
		"array<vec2<f32>, (8>>2)>()": "array{vec2{f32}, (8 >> 2)}()",
		"1./* /* x */ */+.5e1f":      "(1. + .5e1f)",
		"0x1.8p1f*0x1f":              "(0x1.8p1f * 0x1f)",
		"größe // c\u2028 + 幅":       "(größe + 幅)",
	} {
		if err := tree.Parse(byteOrderMark + "const x = " + source + ";\r\n"); err != nil {
			t.Errorf("%s: %v", source, err)
		} else if got := shape(&tree, tree.Nodes[tree.Decls].C); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestSpans(t *testing.T) {
	var tree Tree
	if err := tree.Parse("@compute fn f() { var a = 1; if a > 0 { a++; } else { } }"); err != nil {
		t.Fatal(err)
	}
	var got []string
	for stmt := range tree.List(tree.Nodes[tree.Nodes[tree.Decls].D].A) {
		got = append(got, tree.Text(stmt))
	}
	if want := "var a = 1;|if a > 0 { a++; } else { }"; strings.Join(got, "|") != want || tree.Text(tree.Decls) != tree.Source {
		t.Errorf("got %q", got)
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"\xff\xfef\x00":           "byte 0: the text is UTF-16",
		"// caf\xe9":              "byte 6: invalid UTF-8",
		"/* /* */":                "byte 0: this comment is never closed",
		"const a = 1 & 2 | 3;":    "byte 16: mixing '&' and '|'",
		"const a = 007;":          "byte 10: an integer cannot have leading zeros",
		"fn f() {}\nenable f16;":  "byte 10: directives must come before",
		"fn f() { break if a; }":  "byte 9: 'break if' must be the last",
		"fn f() { let self = 1;}": "byte 13: 'self' is a reserved word",
	} {
		if err := new(Tree).Parse(source); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", source, err, want)
		}
	}
}
