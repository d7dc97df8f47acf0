package check

// variables gives the vertex of each local variable, and of what each pointer parameter leads to. It logs
// its changes, so that a branch or a jump costs only as much as has changed.
type variables struct {
	current []variable // by symbol
	log     []change
	noted   moment // the latest that anything remembers; the changes after it can be merged
}

// A moment is an index into the log.
type moment int32

type variable struct {
	value   vertex
	changed moment
}

type change struct {
	symbol SymbolID
	old    variable
}

func (vs *variables) reset(symbols int) {
	vs.current = cleared(vs.current, symbols)
	vs.log = append(vs.log[:0], change{})
	vs.noted = 1
}

func (vs *variables) get(symbol SymbolID) vertex { return vs.current[symbol].value }

func (vs *variables) set(symbol SymbolID, value vertex) {
	v := &vs.current[symbol]
	if v.value != value && v.changed < vs.noted {
		vs.log = append(vs.log, change{symbol, *v})
		v.changed = moment(len(vs.log) - 1)
	}
	v.value = value
}

func (vs *variables) now() moment {
	vs.noted = moment(len(vs.log))
	return vs.noted
}

// rewind gives every variable the value that it had at a moment.
func (vs *variables) rewind(to moment) {
	for _, c := range vs.log[to:] {
		if c.old.changed < to {
			vs.set(c.symbol, c.old.value)
		}
	}
}

// A join gathers the variables' values over the paths that meet at some place.
type join struct {
	start, latest moment // of the statement that the paths go through, and of the last path's arrival
	arrivals      int32  // the head of a list
	reached       bool
}

// joinID is an index into uniformity.joins.
type joinID int32

type assignment struct {
	variable SymbolID
	value    vertex
}

// An arrival is a value that a variable has on some path to a join.
type arrival struct {
	assignment
	next int32
}

func (u *uniformity) newJoin() joinID {
	now := u.variables.now()
	u.joins = append(u.joins, join{start: now, latest: now})
	return joinID(len(u.joins) - 1)
}

// arrive adds the current path to a join.
func (u *uniformity) arrive(id joinID) {
	j, vs := &u.joins[id], &u.variables
	add := func(symbol SymbolID, value vertex) {
		u.arrivals = append(u.arrivals, arrival{assignment{symbol, value}, j.arrivals})
		j.arrivals = int32(len(u.arrivals) - 1)
	}
	for _, c := range vs.log[j.latest:] {
		if j.reached && c.old.changed < j.start {
			add(c.symbol, c.old.value) // the earlier paths left it alone
		}
		if c.old.changed < j.latest {
			add(c.symbol, vs.get(c.symbol))
		}
	}
	j.latest, j.reached = vs.now(), true
}

// resume goes on from the place where the paths of a join meet.
func (u *uniformity) resume(id joinID) {
	j, vs := &u.joins[id], &u.variables
	vs.rewind(j.start)
	for i := j.arrivals; i != 0; i = u.arrivals[i].next {
		vs.set(u.arrivals[i].variable, uniform)
	}
	for i := j.arrivals; i != 0; i = u.arrivals[i].next {
		a := &u.arrivals[i]
		vs.set(a.variable, u.both(vs.get(a.variable), a.value))
	}
}
