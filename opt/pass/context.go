// Package pass holds what all passes share: the module, the user's options, and the remarks.
package pass

import "github.com/shaderopt/shaderopt/spirv/ir"

// Options say what passes may assume, and what they must keep.
type Options struct {
	FastMath      bool
	AssumeNoAlias bool

	PreserveBindings      bool
	PreserveInterface     bool
	PreserveSpecConstants bool

	// WGSLForm says that the module was read from WGSL in order to be written as WGSL.
	WGSLForm bool

	// OnlyLoop, if not zero, limits loop transforms to the loop whose Place has this Header.
	OnlyLoop uint32
	// Poll, if not nil, is called often. It cancels the work by panicking.
	Poll func()
}

// A Goal is what the running pass optimizes for.
type Goal uint8

// The goals.
const (
	Forced Goal = iota // the user named the pass, so it acts wherever it may
	Speed
	Size
)

// A Context is given to every pass.
type Context struct {
	Options
	M    *ir.Module
	Goal Goal
	Said []Remark

	latest map[topic]int // an index into Said
}

type topic struct {
	pass string
	loop uint32
}

// Reset starts on another module.
func (c *Context) Reset(m *ir.Module, options Options) {
	clear(c.latest)
	*c = Context{Options: options, M: m, Said: c.Said[:0], latest: c.latest}
}

// A Remark says what a transform did to a loop, or why it did nothing.
type Remark struct {
	Pass    string
	Loop    ir.Place
	Applied bool
	Message string
}

// Check gives the user a chance to cancel.
func (c *Context) Check() {
	if c.Poll != nil {
		c.Poll()
	}
}

// Remark records a verdict on a loop. A loop is seen many times, in many copies: for each pass, what stays is
// the first thing that it did, or else its latest reason for doing nothing.
func (c *Context) Remark(pass string, loop ir.ID, applied bool, message string) {
	remark := Remark{pass, c.M.Place(c.M.At(loop).Loc), applied, message}
	about := topic{pass, remark.Loop.Header}
	switch i, known := c.latest[about]; {
	case known && !c.Said[i].Applied:
		c.Said[i] = remark
	case !known:
		if c.latest == nil {
			c.latest = map[topic]int{}
		}
		c.latest[about], c.Said = len(c.Said), append(c.Said, remark)
	}
}

// Selects reports whether the user lets a loop be transformed.
func (c *Context) Selects(loop ir.ID) bool {
	return c.OnlyLoop == 0 || c.OnlyLoop == c.M.Place(c.M.At(loop).Loc).Header
}
