package ir

import "github.com/shaderopt/shaderopt/spirv"

// Dissolve removes a Block, given all its exits in program order, if the constructs in it can do its work.
// Its results Become copies. It changes nothing when it reports false.
//
//	block { if c { A; exit x }; B; exit y }  =>  if c { A; yield x } else { B; yield y }
func (m *Module) Dissolve(block ID, exits []ID) bool {
	// Each level of nesting costs a phi for each result, so a Block with many exits is the smaller form.
	const mostExits = 4
	body := m.Body(block)
	switch {
	case len(exits) == 0:
		return false
	case m.onlyLeavesByExits(body, exits):
		m.retarget(m.Prev(m.Terminator(body)), block, exits)
	case len(exits) <= mostExits && m.canAbsorb(body, block, exits):
		m.absorb(body, block, exits)
	default:
		return false
	}
	exit := m.Terminator(body)
	result := m.Next(block)
	for _, arg := range m.Args(exit) {
		m.Become(result, arg)
		result = m.Next(result)
	}
	m.Move(m.Next(body), exit, block)
	m.Remove(block)
	return true
}

// onlyLeavesByExits reports whether a region ends in a Switch or Loop that holds all the exits, and has none of its own.
func (m *Module) onlyLeavesByExits(region ID, exits []ID) bool {
	end := m.Terminator(region)
	last := m.Prev(end)
	return m.Op(end) == spirv.OpUnreachable && (m.Op(last) == OpSwitch || m.Op(last) == OpLoop) &&
		m.Contains(last, exits[0]) && m.Exits(nil, last) == nil
}

// retarget makes the exits leave a construct, and puts one exit to the block in place of the end that was not reached.
func (m *Module) retarget(construct, block ID, exits []ID) {
	for _, exit := range exits {
		m.SetTarget(exit, construct)
	}
	m.Remove(m.Next(construct))
	m.passResults(construct, block)
}

// passResults gives a construct, which is last in its region, the results of a block, and exits with them.
func (m *Module) passResults(construct, block ID) {
	b := Builder{M: m, At: m.Parent(construct), Loc: m.At(construct).Loc}
	exit := b.Exit(block)
	for result := m.Next(block); m.IsJoin(result); result = m.Next(result) {
		joined := m.AddJoin(construct, m.Type(result))
		m.At(joined).Flags = m.At(result).Flags &^ Decorated
		m.AppendArg(exit, joined)
	}
}

// lastHolder splits off the exits that lie in the same instruction of a region as the last exit does.
func (m *Module) lastHolder(region ID, exits []ID) (holder ID, before, inside []ID) {
	for holder = exits[len(exits)-1]; m.Parent(holder) != region; {
		holder = m.Parent(holder)
	}
	n := len(exits)
	for n > 0 && m.Contains(holder, exits[n-1]) {
		n--
	}
	return holder, exits[:n], exits[n:]
}

// byArm splits the exits inside an If.
func (m *Module) byArm(v ID, exits []ID) (arms [2][]ID) {
	for _, exit := range exits {
		arm := 1
		if m.Contains(m.Body(v), exit) {
			arm = 0
		}
		arms[arm] = append(arms[arm], exit)
	}
	return arms
}

func (m *Module) canAbsorb(region, block ID, exits []ID) bool {
	for len(exits) > 0 {
		holder, before, inside := m.lastHolder(region, exits)
		exits = before
		if m.Op(holder) == OpExit {
			continue
		}
		if m.Op(holder) != OpIf {
			return false
		}
		after := m.AfterJoins(holder)
		if _, _, ok := m.Guard(holder); !ok && !m.IsExitTo(after, block) && m.Op(after) != spirv.OpUnreachable {
			return false
		}
		var storage [2]ID
		for _, own := range m.Exits(storage[:0], holder) {
			if m.Parent(m.Parent(own)) != holder {
				return false
			}
		}
		for i, arm := range m.byArm(holder, inside) {
			if !m.canAbsorb(m.Region(holder, i), block, arm) {
				return false
			}
		}
	}
	return true
}

// absorb leaves the region's terminator as its only exit to the block.
func (m *Module) absorb(region, block ID, exits []ID) {
	for len(exits) > 0 {
		holder, before, inside := m.lastHolder(region, exits)
		exits = before
		if m.Op(holder) == OpExit {
			continue
		}
		arms := m.byArm(holder, inside)
		m.pullInRest(holder)
		for i, arm := range m.Regions(holder) {
			m.absorb(arm, block, arms[i])
			if last := m.Terminator(arm); m.IsExitTo(last, block) {
				m.SetTarget(last, holder)
			}
		}
		m.passResults(holder, block)
	}
}

// pullInRest moves what follows an If in its region into the arms that reached it.
func (m *Module) pullInRest(v ID) {
	region := m.Parent(v)
	if leaving, _, ok := m.Guard(v); ok {
		staying := m.OtherArm(leaving)
		m.Remove(m.Next(staying))
		m.Move(m.Next(v), region, staying)
		return
	}
	last := m.Terminator(region)
	for _, arm := range m.Regions(v) {
		if exit := m.Terminator(arm); m.IsExitTo(exit, v) {
			if m.Op(last) == OpExit {
				m.Thread(exit, last)
			} else {
				m.Remove(exit)
				m.InsertBefore(arm, m.Copy(last))
			}
		}
	}
	for m.Next(v) != region {
		m.Remove(m.Next(v))
	}
}

// Thread makes an exit go where the exit that directly follows its construct goes.
func (m *Module) Thread(exit, following ID) {
	passed := m.Args(exit)
	m.SetArgs(exit, m.Args(following)...)
	for i, arg := range m.Args(exit) {
		if m.Op(arg) != OpResult {
			continue
		}
		if label, index := m.JoinIndex(arg); label == m.Target(exit) {
			m.Args(exit)[i] = passed[index]
		}
	}
	m.SetTarget(exit, m.Target(following))
}
