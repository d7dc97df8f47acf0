package cli

import (
	"fmt"
	"time"
)

// A statusLine shows progress on a terminal, and nothing elsewhere.
type statusLine struct {
	System
	shown time.Time // zero if the line is blank
}

func (s *statusLine) update(format string, args ...any) {
	if s.Terminal && time.Since(s.shown) > 100*time.Millisecond {
		fmt.Fprintf(s.Stderr, "\r\x1b[K"+format, args...)
		s.shown = time.Now()
	}
}

func (s *statusLine) clear() {
	if !s.shown.IsZero() {
		fmt.Fprint(s.Stderr, "\r\x1b[K")
		s.shown = time.Time{}
	}
}
