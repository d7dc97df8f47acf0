package main

import (
	"bytes"
	"fmt"
	"go/format"
)

// scalarMethods has, for each kind of scalar, the method of jsonw.Writer that writes it and the type that it takes.
var scalarMethods = map[kind]struct{ name, takes string }{
	boolean:  {"Bool", "bool"},
	text:     {"String", "string"},
	signed:   {"Int64", "int64"},
	unsigned: {"Uint64", "uint64"},
	float:    {"Float", "float64"},
}

type goFile struct{ bytes.Buffer }

func (g *goFile) line(layout string, arguments ...any) { fmt.Fprintf(g, layout+"\n", arguments...) }

// writers is the Go source of the WriteJSON methods of one package's results.
func writers(pkg string, results []*result) ([]byte, error) {
	var g goFile
	g.line("%spackage %s\n", header, pkg)
	g.line(`import "github.com/shaderopt/shaderopt/internal/base/jsonw"`)
	for _, r := range results {
		if r.pkg == pkg {
			g.methods(r)
		}
	}
	return format.Source(g.Bytes())
}

func (g *goFile) methods(r *result) {
	g.line("\n// WriteJSON writes v as an object.")
	g.line("func (v *%s) WriteJSON(w *jsonw.Writer) {\nw.Object()", r.name)
	if !r.writeFields {
		g.fields(r)
		g.line("w.EndObject()\n}")
		return
	}
	g.line("v.WriteFields(w)\nw.EndObject()\n}")
	g.line("\n// WriteFields adds v's fields to an object that is being written.")
	g.line("func (v *%s) WriteFields(w *jsonw.Writer) {", r.name)
	g.fields(r)
	g.line("}")
}

func (g *goFile) fields(r *result) {
	for _, f := range r.fields {
		if f.key == "-" {
			continue
		}
		value, keyed := "v."+f.name, fmt.Sprintf("w.Key(%q)", f.key)
		switch {
		case f.name == "":
			g.line("v.%s.WriteFields(w)", f.shape.result.name)
		case !f.optional():
			g.value(keyed, value, f.shape, 0)
		case f.shape.kind == pointer:
			g.line("if %s != nil {", value)
			g.value(keyed, pointee(value, f.shape), f.shape.element, 0)
			g.line("}")
		default:
			g.line("if "+notEmpty[f.shape.kind]+" {", value)
			g.value(keyed, value, f.shape, 0)
			g.line("}")
		}
	}
}

// notEmpty has the test that omitempty makes of each kind. Objects and arrays are never empty.
var notEmpty = map[kind]string{
	boolean: "%s", text: `%s != ""`, signed: "%s != 0", unsigned: "%s != 0", float: "%s != 0", pointer: "%s != nil", slice: "len(%s) > 0",
}

// optional reports whether the JSON may lack f.
func (f field) optional() bool { return f.omitEmpty && notEmpty[f.shape.kind] != "" }

// value emits the statements that write a value. The expression writer yields w, perhaps after writing a key.
// Depth counts the loops around.
func (g *goFile) value(writer, value string, s *shape, depth int) {
	switch s.kind {
	case object:
		g.line("%s.WriteJSON(%s)", value, writer)
	case pointer:
		g.line("if %s == nil {\n%s.Null()\n} else {", value, writer)
		g.value(writer, pointee(value, s), s.element, depth)
		g.line("}")
	case slice, array:
		index := string(rune('i' + depth))
		g.line("%s.Array()\nfor %s := range %s {", writer, index, value)
		g.value("w", value+"["+index+"]", s.element, depth+1)
		g.line("}\nw.EndArray()")
	default:
		method := scalarMethods[s.kind]
		if s.goType != method.takes {
			value = method.takes + "(" + value + ")"
		}
		g.line("%s.%s(%s)", writer, method.name, value)
	}
}

// pointee is the expression for what a pointer points at. Go follows pointers to structs and arrays by itself.
func pointee(value string, s *shape) string {
	switch s.element.kind {
	case object, array:
		return value
	case slice:
		return "(*" + value + ")"
	}
	return "*" + value
}
