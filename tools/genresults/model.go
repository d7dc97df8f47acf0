package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A result is a struct that is written as a JSON object.
type result struct {
	pkg, name string
	comment   string
	fields    []field

	tsName      string
	inline      bool
	writeFields bool
	declaration *ast.StructType
}

type field struct {
	name      string // empty for an embedded result
	key       string // "-" for a field that the JSON lacks
	omitEmpty bool
	tsType    string // replaces the derived one
	comment   string
	shape     *shape
}

type kind int

const (
	boolean kind = iota
	text
	signed
	unsigned
	float
	object
	pointer
	slice
	array
)

var basicKinds = map[string]kind{
	"bool": boolean, "string": text, "float64": float,
	"int": signed, "int32": signed, "int64": signed, "uint": unsigned, "uint32": unsigned, "uint64": unsigned,
}

// A shape is a Go type, as far as JSON cares.
type shape struct {
	kind    kind
	goType  string   // of a boolean, text or number
	values  []string // the constants of a named string type
	result  *result  // of an object
	element *shape   // of a pointer, slice or array
	length  int      // of an array
}

// A reader collects declarations. Its maps are by qualified name, such as "core.Result".
type reader struct {
	files     *token.FileSet
	results   []*result
	types     map[string]ast.Expr
	constants map[string][]string
}

func readResults(root string) ([]*result, error) {
	r := reader{files: token.NewFileSet(), types: map[string]ast.Expr{}, constants: map[string][]string{}}
	for _, pkg := range packages {
		if err := r.readPackage(root, pkg); err != nil {
			return nil, err
		}
	}
	for _, result := range r.results {
		for _, declaration := range result.declaration.Fields.List {
			if err := r.addField(result, declaration); err != nil {
				return nil, fmt.Errorf("%s: %w", r.files.Position(declaration.Pos()), err)
			}
		}
	}
	return r.results, nil
}

func (r *reader) readPackage(root, pkg string) error {
	paths, err := filepath.Glob(filepath.Join(root, pkg, "*.go"))
	if err != nil {
		return err
	}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") || filepath.Base(path) == writersFile {
			continue
		}
		file, err := parser.ParseFile(r.files, path, nil, parser.ParseComments)
		if err != nil {
			return err
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok {
				r.readGroup(pkg, group)
			}
		}
	}
	return nil
}

func (r *reader) readGroup(pkg string, group *ast.GenDecl) {
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			r.types[pkg+"."+spec.Name.Name] = spec.Type
			if declaration, ok := spec.Type.(*ast.StructType); ok && slices.ContainsFunc(declaration.Fields.List, hasJSONTag) {
				r.results = append(r.results, newResult(pkg, spec.Name.Name, declaration, cmp.Or(spec.Doc, group.Doc)))
			}
		case *ast.ValueSpec:
			if group.Tok == token.CONST && spec.Type != nil {
				name := pkg + "." + types.ExprString(spec.Type)
				for _, value := range spec.Values {
					r.constants[name] = append(r.constants[name], unquote(value))
				}
			}
		}
	}
}

func newResult(pkg, name string, declaration *ast.StructType, doc *ast.CommentGroup) *result {
	result := &result{pkg: pkg, name: name, tsName: name, comment: doc.Text(), declaration: declaration}
	if doc == nil {
		return result
	}
	for _, line := range doc.List {
		switch directive, argument, _ := strings.Cut(line.Text, " "); directive {
		case "//ts:name":
			result.tsName = argument
		case "//ts:inline":
			result.inline = true
		case "//json:fields":
			result.writeFields = true
		}
	}
	return result
}

func (r *reader) addField(to *result, declaration *ast.Field) (err error) {
	key, option, _ := strings.Cut(tag(declaration, "json"), ",")
	f := field{
		key:       key,
		omitEmpty: option == "omitempty",
		tsType:    tag(declaration, "ts"),
		comment:   cmp.Or(declaration.Doc, declaration.Comment).Text(),
	}
	embedded := len(declaration.Names) == 0
	if !embedded {
		f.name = declaration.Names[0].Name
	}
	switch {
	case !embedded && !ast.IsExported(f.name), key == "-" && f.tsType == "":
		return nil
	case len(declaration.Names) > 1, embedded != (key == ""), option != "" && !f.omitEmpty:
		return fmt.Errorf("a field of %s must be embedded, or have a `json` name of its own and no option but omitempty", to.name)
	case key == "-":
		to.fields = append(to.fields, f)
		return nil
	}
	f.shape, err = r.shapeOf(to.pkg, declaration.Type)
	if err != nil {
		return err
	}
	if embedded {
		if f.shape.kind != object {
			return fmt.Errorf("%s embeds a type that is not a result", to.name)
		}
		f.shape.result.writeFields = true
	}
	to.fields = append(to.fields, f)
	return nil
}

func (r *reader) shapeOf(pkg string, expr ast.Expr) (*shape, error) {
	switch expr := expr.(type) {
	case *ast.StarExpr:
		element, err := r.shapeOf(pkg, expr.X)
		return &shape{kind: pointer, element: element}, err
	case *ast.ArrayType:
		element, err := r.shapeOf(pkg, expr.Elt)
		if err != nil || expr.Len == nil {
			return &shape{kind: slice, element: element}, err
		}
		length, err := strconv.Atoi(types.ExprString(expr.Len))
		return &shape{kind: array, element: element, length: length}, err
	case *ast.SelectorExpr:
		return r.shapeOf(types.ExprString(expr.X), expr.Sel)
	case *ast.Ident:
		if kind, ok := basicKinds[expr.Name]; ok {
			return &shape{kind: kind, goType: expr.Name}, nil
		}
		for _, result := range r.results {
			if result.pkg == pkg && result.name == expr.Name {
				return &shape{kind: object, result: result}, nil
			}
		}
		name := pkg + "." + expr.Name
		if underlying, ok := r.types[name].(*ast.Ident); ok && underlying.Name == "string" {
			return &shape{kind: text, goType: name, values: r.constants[name]}, nil
		}
	}
	return nil, fmt.Errorf("the type %s cannot be part of a result", types.ExprString(expr))
}

func hasJSONTag(declaration *ast.Field) bool { return tag(declaration, "json") != "" }

func tag(declaration *ast.Field, key string) string {
	if declaration.Tag == nil {
		return ""
	}
	return reflect.StructTag(unquote(declaration.Tag)).Get(key)
}

// unquote is the value of a string literal, and empty for any other expression.
func unquote(expr ast.Expr) string {
	value, _ := strconv.Unquote(types.ExprString(expr))
	return value
}
