package check

import (
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// A Warning is a message about valid code.
type Warning struct {
	syntax.Error
	Severity wgsl.Severity
}

// followsError is the panic at a mention of a faulty declaration. What is wrong there may be right once that is mended.
var followsError = new(syntax.Error)

// attempt does one step of checking, which concerns one declaration, and reports whether it found no fault.
// Under ReportsAll a fault is recorded, and the checker is made ready for the next declaration.
func (c *checker) attempt(step func()) bool {
	if !c.ReportsAll {
		step()
		return true
	}
	filters := c.filters
	var err error
	catching(step, &err)
	if err == nil {
		return true
	}
	if fault := err.(*syntax.Error); fault != followsError { //nolint:errorlint // Catch gives no other type
		c.report(fault)
	}
	for _, symbol := range c.resolving {
		c.Symbols[symbol].state = faulty
	}
	c.closeScope(0)
	c.resolving = c.resolving[:0]
	c.fn = nil
	c.filters = filters
	c.within = construct{}
	c.loop = loop{}
	c.scopeDepth = 0
	c.exprDepth = 0
	c.stmtDepth = 0
	c.declDepth = 0
	c.overrideDepth = 0
	c.unevaluated = 0
	return false
}

func catching(step func(), err *error) {
	defer syntax.Catch(err)
	step()
}

// report records an error, or under a full list or without ReportsAll ends the check with it.
func (m *Module) report(fault *syntax.Error) {
	if !m.ReportsAll || len(m.Errors) >= syntax.MaxErrors-1 {
		panic(fault)
	}
	m.Errors = append(m.Errors, fault)
}

func (m *Module) warn(at *syntax.Error, severity wgsl.Severity) {
	if m.ReportsAll && len(m.Warnings) < syntax.MaxErrors {
		m.Warnings = append(m.Warnings, Warning{*at, severity})
	}
}

// noteGaps marks the names in the text that did not parse, since any of them may have been declared there.
func (c *checker) noteGaps() {
	for _, gap := range c.Gaps {
		for _, token := range c.Tokens[gap.First:gap.End] {
			c.bindings[token.Name].isInGap = true
		}
	}
}
