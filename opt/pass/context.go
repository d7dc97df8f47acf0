// Package pass holds what all passes share: the module, the user's options, and the remarks.
package pass

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Options say what passes may assume, and what they must keep.
type Options struct {
	FastMath      bool
	AssumeNoAlias bool

	PreserveBindings      bool
	PreserveInterface     bool
	PreserveSpecConstants bool

	// Target is what the module will be written as.
	Target target.Target

	// Disabled names the passes that the levels leave out.
	Disabled []string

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

	// The remarks on a loop are a chain of indices into Said, each plus one. It starts at the loop's Header.
	latest, earlier []uint32
}

// Reset starts on another module.
func (c *Context) Reset(m *ir.Module, options Options) {
	*c = Context{Options: options, M: m, Said: c.Said[:0], latest: c.latest[:0], earlier: c.earlier[:0]}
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
	if missing := int(remark.Loop.Header) + 1 - len(c.latest); missing > 0 {
		c.latest = append(c.latest, make([]uint32, missing)...)
	}
	latest := &c.latest[remark.Loop.Header]
	for i := *latest; i != 0; i = c.earlier[i-1] {
		if said := &c.Said[i-1]; said.Pass == pass {
			if !said.Applied {
				*said = remark
			}
			return
		}
	}
	if len(c.Said) == cap(c.Said) {
		c.Said = slices.Grow(c.Said, len(c.Said)+16)
	}
	c.Said = append(c.Said, remark)
	c.earlier = append(c.earlier, *latest)
	*latest = uint32(len(c.Said))
}

// Allows reports whether a level may run a pass.
func (c *Context) Allows(pass string) bool {
	return len(c.Disabled) == 0 || !slices.Contains(c.Disabled, pass)
}

// Selects reports whether the user lets a loop be transformed.
func (c *Context) Selects(loop ir.ID) bool {
	return c.OnlyLoop == 0 || c.OnlyLoop == c.M.Place(c.M.At(loop).Loc).Header
}
