package interp

import "slices"

// A meeting is a convergent instruction. The invocations of a subgroup that reach it on the same
// trip of every loop, through the same calls, carry it out together.
type meeting struct {
	*site
	// act is nil for a workgroup barrier.
	act func(t *thread, present *subgroup)
}

// A subgroup has, by lane, the invocations that take part in a meeting.
type subgroup [SubgroupSize]*thread

// meet compiles a convergent instruction. act computes one invocation's result.
func (c *compiler) meet(act func(t *thread, present *subgroup)) {
	c.Convergent = true
	m := &meeting{c.site(), act}
	c.emit(func(t *thread) {
		t.state, t.meeting, t.position = waiting, m, t.position[:0]
		for _, call := range t.calls {
			t.notePosition(call)
		}
		t.notePosition(m.site)
	})
}

// notePosition extends a list by which the invocation that is least far on sorts first.
func (t *thread) notePosition(s *site) {
	for _, header := range s.loops {
		t.position = append(t.position, uint64(header.pc+1), t.bits[header.trips])
	}
	t.position = append(t.position, uint64(s.pc))
}

// schedule runs the threads to their end.
func (m *machine) schedule() {
	for m.budget >= 0 {
		for threads := range slices.Chunk(m.threads, SubgroupSize) {
			for m.advance(threads) && m.budget >= 0 {
			}
		}
		if !m.passBarrier() {
			return
		}
	}
}

// advance runs a subgroup up to its next meeting and holds that. It reports false at a barrier or the end.
func (m *machine) advance(threads []*thread) bool {
	var first *thread
	for _, t := range threads {
		if t.run(); t.state == waiting && (first == nil || slices.Compare(t.position, first.position) < 0) {
			first = t
		}
	}
	if first == nil || first.meeting.act == nil {
		return false
	}
	m.present = subgroup{}
	for lane, t := range threads {
		if t.state == waiting && slices.Equal(t.position, first.position) {
			m.present[lane], t.state = t, running
		}
	}
	for _, t := range m.present {
		if t != nil {
			t.meeting.act(t, &m.present)
		}
	}
	return true
}

// passBarrier lets the threads at a barrier go on, and reports whether there were any.
func (m *machine) passBarrier() bool {
	var first *thread
	together := true
	for _, t := range m.threads {
		if t.state != waiting || t.meeting.act != nil {
			together = false
			continue
		}
		if t.state = running; first == nil {
			first = t
		}
		together = together && slices.Equal(t.position, first.position)
	}
	m.check(together || first == nil, false, "reaches a barrier with only part of its workgroup")
	return first != nil
}
