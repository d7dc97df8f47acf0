package cli

import (
	"fmt"
	"strings"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/base/jsonw"
)

func listLoops(in *invocation) error {
	return in.convert(func(input []byte, options core.Options) ([]byte, error) {
		loops, err := core.Loops(input, options)
		if err != nil {
			return nil, err
		}
		if in.json {
			var w jsonw.Writer
			jsonw.List(&w, loops)
			return indented(&w)
		}
		if len(loops) == 0 {
			return []byte("no loops\n"), nil
		}
		var text []byte
		for i := range loops {
			text = append(text, printable(describeLoop(&loops[i]))...)
		}
		return text, nil
	})
}

// describeLoop is a heading and a line for each fact, indented by the loop's depth.
func describeLoop(l *core.Loop) string {
	heading := fmt.Sprintf("loop %d in %s", l.ID, l.Function)
	if l.Line > 0 {
		heading += fmt.Sprintf(", line %d", l.Line)
	}
	indent := strings.Repeat("    ", l.Depth-1)
	text := indent + heading + ": " + describeTrips(l) + "\n"
	fact := func(name, format string, args ...any) {
		text += fmt.Sprintf("%s  %-11s %s\n", indent, name, fmt.Sprintf(format, args...))
	}
	if b := l.Blocks; b != nil {
		fact("blocks", "preheader %s, header %s, latch %s, continue %s, merge %s", block(b.Preheader), block(b.Header), block(b.Latch),
			block(b.Continue), block(b.Merge))
	}
	for _, counter := range l.Inductions {
		bounds := ""
		if counter.Range != nil {
			bounds = fmt.Sprintf(", within %d to %d", counter.Range[0], counter.Range[1])
		}
		fact("induction", "%s from %s, step %s%s", counter.Name, counter.Start, counter.Step, bounds)
	}
	for _, d := range l.Dependences {
		distance := "unknown"
		if d.Distance != nil {
			distance = fmt.Sprint(*d.Distance)
		}
		fact("dependence", "%s to %s, distance %s", d.From, d.To, distance)
	}
	if len(l.Effects) > 0 {
		fact("effects", "%s", strings.Join(l.Effects, ", "))
	}
	fact("size", "%s, %s, %s", count(l.Instructions, "instruction"), count(l.Registers, "live value"), count(l.Exits, "exit"))
	return text
}

func describeTrips(l *core.Loop) string {
	var facts []string
	if l.TripCount != nil {
		return count(*l.TripCount, "trip")
	}
	if l.TripFormula != "" && l.Exits > 1 {
		facts = append(facts, "at most "+l.TripFormula+" trips")
	} else if l.TripFormula != "" {
		facts = append(facts, l.TripFormula+" trips")
	}
	if l.MaxTripCount != nil {
		facts = append(facts, "at most "+count(*l.MaxTripCount, "trip"))
	}
	if len(facts) == 0 {
		facts = append(facts, "unknown trip count")
	}
	if !l.Ends {
		facts = append(facts, "may not end")
	}
	return strings.Join(facts, ", ")
}

func block(id uint32) string {
	if id == 0 {
		return "none"
	}
	return fmt.Sprintf("%%%d", id)
}
