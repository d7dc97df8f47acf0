package check

import (
	"math"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv/sem"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// PinError says that one of Module.Pins does not fit the source.
type PinError string

func (e PinError) Error() string { return string(e) }

// pin makes an override a constant if Pins names it.
func (c *checker) pin(s *Symbol) {
	if len(c.Pins) == 0 {
		return
	}
	for _, key := range [...]string{c.Word(s.Node), strconv.Itoa(int(s.ID))} {
		text, named := c.Pins[key]
		if !named || key == "-1" {
			continue
		}
		lane, fits := parsePin(text, s.Type)
		if fits {
			s.Kind, s.Value = syntax.Const, c.scalarValue(lane)
		}
		if c.pinned == nil {
			c.pinned = map[string]bool{}
		}
		c.pinned[key] = fits
	}
}

func parsePin(text string, t Type) (lane uint64, ok bool) {
	switch t {
	case Bool:
		value, err := strconv.ParseBool(text)
		if value {
			lane = 1
		}
		return lane, err == nil
	case I32, U32:
		n, err := strconv.ParseInt(text, 0, 64)
		return uint64(uint32(n)), err == nil && laneInt(t, uint64(uint32(n))) == n
	}
	x, err := strconv.ParseFloat(text, 64)
	return sem.FloatBits(x, t.Width()), err == nil && math.Abs(x) <= largest[t]
}

// Pinned reports whether one of Pins has named an override. The caller knows what else a name may stand for.
func (m *Module) Pinned(key string) bool { return m.checker.pinned[key] }

// pinError reports a pin with a wrong value. It takes the first in alphabetical order, so that the message does not vary.
func (c *checker) pinError() error {
	first, wrong := "", false
	for key, fits := range c.pinned {
		if !fits && (!wrong || key < first) {
			first, wrong = key, true
		}
	}
	if !wrong {
		return nil
	}
	return PinError("the override " + first + " cannot have the value " + strconv.Quote(c.Pins[first]))
}
