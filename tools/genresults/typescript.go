package main

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// typeScript is the source of the module that exports an interface for each result.
func typeScript(results []*result) []byte {
	var out bytes.Buffer
	out.WriteString(header + "import type { Feature, Language, TexelFormat, VertexFormat } from './types.js';\n")
	for _, r := range results {
		if r.inline {
			continue
		}
		var embedded []string
		for _, f := range r.fields {
			if f.name == "" {
				embedded = append(embedded, f.shape.result.plainTSName())
			}
		}
		name := r.tsName
		if embedded != nil {
			name += " extends " + strings.Join(embedded, ", ")
		}
		fmt.Fprintf(&out, "\n%sexport interface %s %s\n", r.tsComment(r.comment, ""), name, r.tsBody(""))
	}
	return out.Bytes()
}

// plainTSName is r's name without type parameters.
func (r *result) plainTSName() string {
	name, _, _ := strings.Cut(r.tsName, "<")
	return name
}

// tsBody is r's fields between braces, on lines that start with indent.
func (r *result) tsBody(indent string) string {
	body, inner := "{\n", indent+"  "
	for _, f := range r.fields {
		if f.name != "" {
			body += r.tsComment(f.comment, inner) + inner + f.tsDeclaration(inner) + ";\n"
		}
	}
	return body + indent + "}"
}

func (f field) tsKey() string {
	if f.key == "-" {
		return lowerFirst(f.name)
	}
	return f.key
}

func (f field) tsDeclaration(indent string) string {
	key, s := f.tsKey(), f.shape
	if f.optional() {
		key += "?"
		if s.kind == pointer {
			s = s.element // it is absent, never null
		}
	}
	if f.tsType != "" {
		return key + ": " + f.tsType
	}
	return key + ": " + s.tsType(indent)
}

func (s *shape) tsType(indent string) string {
	switch s.kind {
	case boolean:
		return "boolean"
	case text:
		if s.values == nil {
			return "string"
		}
		return "'" + strings.Join(s.values, "' | '") + "'"
	case object:
		if s.result.inline {
			return s.result.tsBody(indent)
		}
		return s.result.plainTSName()
	case pointer:
		return s.element.tsType(indent) + " | null"
	case array:
		return "[" + strings.Join(slices.Repeat([]string{s.element.tsType(indent)}, s.length), ", ") + "]"
	case slice:
		if s.element.kind == pointer || len(s.element.values) > 1 {
			return "(" + s.element.tsType(indent) + ")[]"
		}
		return s.element.tsType(indent) + "[]"
	}
	return "number"
}

// goWord matches a word, or a link such as [Options.Minify]. Its group is the link's last name.
var goWord = regexp.MustCompile(`\[(?:\w+\.)*([A-Z]\w*)\]|\w+`)

// tsComment turns a comment on r, or on one of its fields, into a JSDoc comment that uses JavaScript's names.
func (r *result) tsComment(comment, indent string) string {
	comment = goWord.ReplaceAllStringFunc(strings.TrimSpace(comment), r.tsWord)
	if comment == "" {
		return ""
	}
	// A comment at the end of a Go line is a phrase.
	comment = strings.ToUpper(comment[:1]) + strings.TrimSuffix(comment[1:], ".") + "."
	comment = strings.ReplaceAll(comment, "*/", `*\/`)
	if !strings.Contains(comment, "\n") {
		return indent + "/** " + comment + " */\n"
	}
	return indent + "/**" + strings.ReplaceAll("\n"+comment, "\n", "\n"+indent+" * ") + "\n" + indent + " */\n"
}

func (r *result) tsWord(word string) string {
	if link := goWord.FindStringSubmatch(word)[1]; link != "" {
		return "`" + lowerFirst(link) + "`"
	}
	switch word {
	case "nil":
		return "null"
	case r.name:
		return r.plainTSName()
	}
	for _, f := range r.fields {
		if f.name == word {
			return "`" + f.tsKey() + "`"
		}
	}
	return word
}

func lowerFirst(name string) string { return string(unicode.ToLower(rune(name[0]))) + name[1:] }
