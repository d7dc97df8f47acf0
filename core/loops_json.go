package core

import (
	"github.com/shaderopt/shaderopt/internal/base/jsonw"
)

// WriteJSON writes l as encoding/json would, but with an empty list for a nil one.
func (l Loop) WriteJSON(w *jsonw.Writer) {
	w.Object().Key("id").Int(int(l.ID)).Key("function").String(l.Function).Key("line").Int(l.Line).Key("depth").Int(l.Depth)
	writeOptional(w.Key("parent"), l.Parent)
	w.Key("children").Array()
	for _, child := range l.Children {
		w.Int(int(child))
	}
	if b := l.Blocks; b == nil {
		w.EndArray().Key("blocks").Null()
	} else {
		w.EndArray().Key("blocks").Object().Key("preheader").Int(int(b.Preheader)).Key("header").Int(int(b.Header))
		w.Key("latch").Int(int(b.Latch)).Key("continue").Int(int(b.Continue)).Key("merge").Int(int(b.Merge)).EndObject()
	}
	w.Key("exits").Int(l.Exits).Key("ends").Bool(l.Ends)
	writeOptional(w.Key("tripCount"), l.TripCount)
	writeOptional(w.Key("maxTripCount"), l.MaxTripCount)
	w.Key("tripFormula").String(l.TripFormula)
	jsonw.List(w.Key("inductions"), l.Inductions)
	jsonw.List(w.Key("dependences"), l.Dependences)
	w.Key("effects").Strings(l.Effects)
	w.Key("instructions").Int(l.Instructions).Key("registers").Int(l.Registers).EndObject()
}

func writeOptional[T uint32 | uint64 | int64](w *jsonw.Writer, n *T) {
	if n == nil {
		w.Null()
	} else {
		w.Uint64(uint64(*n))
	}
}

// WriteJSON writes in as encoding/json would.
func (in Induction) WriteJSON(w *jsonw.Writer) {
	w.Object().Key("name").String(in.Name).Key("start").String(in.Start).Key("step").String(in.Step)
	if w.Key("range"); in.Range == nil {
		w.Null()
	} else {
		w.Array().Int64(in.Range[0]).Int64(in.Range[1]).EndArray()
	}
	w.EndObject()
}

// WriteJSON writes d as encoding/json would.
func (d Dependence) WriteJSON(w *jsonw.Writer) {
	writeOptional(w.Object().Key("from").String(d.From).Key("to").String(d.To).Key("distance"), d.Distance)
	w.EndObject()
}
