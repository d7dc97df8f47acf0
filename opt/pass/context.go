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

	// OnlyLoop, if not zero, limits loop transforms to the loop whose Place has this Header.
	OnlyLoop uint32
	// Remarks asks the loop transforms to explain themselves.
	Remarks bool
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

// Remark records a verdict on a loop. A loop is seen many times, in many copies: what was done to any is
// said once, and so is the latest reason for a pass that did nothing to all of them.
func (c *Context) Remark(pass string, loop ir.ID, applied bool, message string) {
	if !c.Remarks {
		return
	}
	remark := Remark{pass, c.M.Place(c.M.At(loop).Loc), applied, message}
	for i := len(c.Said) - 1; i >= 0; i-- {
		switch said := &c.Said[i]; {
		case said.Pass != pass || said.Loop.Header != remark.Loop.Header:
		case !said.Applied:
			*said = remark
			return
		case !applied || said.Message == message:
			return
		}
	}
	c.Said = append(c.Said, remark)
}
