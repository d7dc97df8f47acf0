package piece

import (
	"strings"
	"testing"
)

// In these tables ⏎ is a line break.
func expect(t *testing.T, cases [][2]string) {
	t.Helper()
	var z Minifier
	for _, c := range cases {
		for _, newline := range []string{"\n", "\r\n"} {
			got := strings.ReplaceAll(string(z.Append(nil, strings.ReplaceAll(c[0], "⏎", newline))), "\n", "⏎")
			if got != c[1] {
				t.Errorf("%q\n got %q\nwant %q", c[0], got, c[1])
			}
		}
	}
}

func TestGapsStayWhereTheyMatter(t *testing.T) {
	expect(t, [][2]string{
		{"", ""},
		{"  ⏎ // only a comment⏎", "⏎"},
		{"⏎ const a = 1 ; /* b /* c */ */⏎ const d = 2;⏎", "⏎const a=1;const d=2;⏎"},
		{"a - -b & &c / *p | | x > > y < < z + + w", "a- -b& &c/ *p| |x> >y< <z+ +w"},
		{"var v: array<f32> = 1. * x . y - > 2", "var v:array<f32> =1.*x . y- >2"},
		{"a[0] - 1 - 2", "a[0]- 1-2"},
		{"a/**/b - LIMIT", "a b- LIMIT"},
		{"a;⏎b;⏎c;", "a;⏎b;c;"}, // the piece before may end in a line comment
		{"a; // open", "a; // open"},
		{"a; /* open⏎ b", "a; /* open⏎ b"},
		{"/*! licence */ a ;", "/*! licence */ a;"},
		{"é \u200e= 1 ; // x\u2028 b ;", "é=1;⏎b;"},
	})
}

func TestHoles(t *testing.T) {
	expect(t, [][2]string{
		{"vec${n}f ( 1.${digits}f )", "vec${n}f(1.${digits}f)"},
		{"array< ${t} , ${n}> = - ${x} ;", "array< ${t} , ${n}> =- ${x} ;"},
		{"⏎a ;⏎ ${ {a: '}'}.a }⏎ b ;⏎ c ;", "⏎a;⏎${ {a: '}'}.a }⏎b;c;"},
		{"⏎${off} f( ) ; // why⏎ g( ) ;⏎ h( ) ;", "⏎${off} f();⏎g();h();"},
		{"⏎a ; // is  ${r}  wide⏎ b ;⏎ c ;", "⏎a; // is  ${r}  wide⏎b;c;"},
		{"⏎/* ${a} */ b ;⏎ c ;", "⏎/* ${a} */ b;⏎c;"},
		{"⏎${open} a ; // b */ c ;⏎ d ;", "⏎${open} a; // b */ c ;⏎d;"},
		{"⏎${on} /*⏎ a ;⏎ // */⏎ b ;", "⏎${on} /*⏎ a ;⏎ // */⏎b;"},
		{"t< {FORMAT} , {{ a.b }} , #{N}u >", "t< {FORMAT} , {{ a.b }} , #{N}u>"},
		{"{ { a ; } { return } }", "{ {a;}{return}}"},
	})
}

func TestDirectivesKeepTheirLines(t *testing.T) {
	expect(t, [][2]string{
		{"⏎a ;⏎  #ifdef  X // why⏎ b ;⏎ c ;⏎#endif⏎", "⏎a;⏎#ifdef  X // why⏎b;c;⏎#endif⏎"},
		{"#define F( x ) \\⏎  ( x + 1 )⏎ a ;", "#define F( x ) \\⏎  ( x + 1 )⏎a;"},
		{"#include \"a//b\"⏎ a ;", "#include \"a//b\"⏎a;"},
		{"#import a::{⏎  b, // {⏎  c::{d}⏎}⏎ e ;", "#import a::{⏎  b, // {⏎  c::{d}⏎}⏎e;"},
		{"import a::{ b };⏎ @if( X ) const c = a :: d ;", "import a::{ b };⏎@if(X)const c=a::d;"},
		{"⏎a ;⏎// #include b⏎//!include c⏎// # Title⏎// see a#b⏎ d ;", "⏎a;⏎// #include b⏎//!include c⏎d;"},
		{"⏎#if ${a}⏎ b ;⏎#elif ${c}⏎", "⏎#if ${a}⏎b;⏎#elif ${c}⏎"},
		{"⏎{% if  a %}⏎ b ;", "⏎{% if  a %}⏎b;"},
	})
}

func TestLocalsAreRenamed(t *testing.T) {
	expect(t, [][2]string{
		{"fn f(in: In) { let one = g(in.one); var a = one + b; }", "fn f(in:In){let a=g(in.one);var c=a+b;}"},
		{"fn f() { for (var one = 0; one < 2; one++) { let two = one; } }", "fn f(){for(var a=0;a<2;a++){let b=a;}}"},
		// Each of these is also the name of something else.
		{"fn f() { let one = one; { let two = 1; } _ = two; }", "fn f(){let one=one;{let two=1;}_=two;}"},
		{"fn f(one: In) { { let one = 1; } let off = 1; @diagnostic(off, x) {} }",
			"fn f(one:In){ {let one=1;}let off=1;@diagnostic(off,x){}}"},
		{"#import a⏎fn f() { let one = 1; }", "#import a⏎fn f(){let b=1;}"},
		{"const N = 1; fn f() { let one = N; } ${x}", "const N=1;fn f(){let a=N;} ${x}"},
	})
}

func TestLocalsStayWhereUnknownTextCouldSeeThem(t *testing.T) {
	var z Minifier
	for _, source := range []string{
		"fn f() { let long = 1; ${body} }",
		"fn f() { ${declarations} let long = 1; }",
		"fn f(${parameters}) { let long = 1; }",
		"${header} { let long = 1; }",
		"${off} fn f() { let long = 1; }",
		"fn f() { let long = 1; // ${text}\n }",
		"fn f() { let long = 1; { _ = long; }",
		"let long = 1; }",
		"fn f() {\n#ifdef A\n let long = 1;\n#else\n let long = 2;\n#endif\n }",
		"fn f() { let long = 1;\n // #include \"body\"\n }",
		"fn f() { @if(a) { let long = 1; } }",
		"#define twice (long * 2)\nfn f() { let long = 1; _ = twice; }",
		"#define paste(a) lo##a\nfn f() { let long = 1; _ = paste(ng); }",
		"#include \"macros\"\nfn f() { let long = 1; _ = twice; }",
		"fn f() { let long = 1; _ = TWICE; }",
		"fn f() { let long = 1; _ = long; } */",
	} {
		if got := string(z.Append(nil, source)); strings.Count(got, "long") != strings.Count(source, "long") {
			t.Errorf("%q became %q", source, got)
		}
	}
}
