package check

// A vertex stands for a value or for control flow at some place. It has an edge to everything that
// must be uniform for it to be. A value's dependence on the current control flow is left out until
// the value is stored or needed.
type vertex int32

// The first vertices of each function are its sources: these, then two for each parameter.
const (
	uniform vertex = iota
	nonUniform
	callSite
	firstParam // its value, then the contents that it points to
)

type edge struct {
	to   vertex
	next int32
}

// A graph holds the vertices of one function.
type graph struct {
	sources vertex  // how many there are
	heads   []int32 // by vertex: its latest edge
	edges   []edge

	marks []uint32 // by vertex
	mark  uint32
	stack []vertex
}

func (g *graph) reset(sources vertex) {
	g.sources = sources
	g.heads = cleared(g.heads, int(sources))
	g.edges = append(g.edges[:0], edge{})
}

// reach appends the unmarked sources on which v depends, and marks all that it passes.
func (g *graph) reach(v vertex, sources []vertex) []vertex {
	for g.stack = append(g.stack[:0], v); len(g.stack) > 0; {
		v, g.stack = g.stack[len(g.stack)-1], g.stack[:len(g.stack)-1]
		if v == uniform || g.marks[v] == g.mark {
			continue
		}
		g.marks[v] = g.mark
		if v < g.sources {
			sources = append(sources, v)
		}
		for e := g.heads[v]; e != 0; e = g.edges[e].next {
			g.stack = append(g.stack, g.edges[e].to)
		}
	}
	return sources
}

func (g *graph) newVertex(to vertex) vertex {
	g.heads = append(g.heads, 0)
	v := vertex(len(g.heads) - 1)
	g.link(v, to)
	return v
}

func (g *graph) link(from, to vertex) {
	g.edges = append(g.edges, edge{to, g.heads[from]})
	g.heads[from] = int32(len(g.edges) - 1)
}

// both returns a vertex that is uniform if a and b are.
func (g *graph) both(a, b vertex) vertex {
	switch {
	case a == b || b == uniform || a == nonUniform:
		return a
	case a == uniform || b == nonUniform:
		return b
	}
	v := g.newVertex(a)
	g.link(v, b)
	return v
}
