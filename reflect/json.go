package reflect

import "github.com/shaderopt/shaderopt/internal/base/jsonw"

// WriteJSON writes s as encoding/json would.
func (s Shader) WriteJSON(w *jsonw.Writer) {
	jsonw.List(w.Object().Key("entryPoints"), s.EntryPoints)
	jsonw.List(w.Key("bindings"), s.Bindings)
	jsonw.List(w.Key("pushConstants"), s.PushConstants)
	jsonw.List(w.Key("constants"), s.Constants)
	w.EndObject()
}

// WriteJSON writes e as encoding/json would.
func (e EntryPoint) WriteJSON(w *jsonw.Writer) {
	w.Object().Key("name").String(e.Name).Key("stage").String(e.Stage)
	if e.WorkgroupSize != nil {
		numbers(w.Key("workgroupSize"), e.WorkgroupSize)
	}
	if e.WorkgroupSizeFrom != nil {
		w.Key("workgroupSizeFrom").Strings(e.WorkgroupSizeFrom)
	}
	jsonw.List(w.Key("inputs"), e.Inputs)
	jsonw.List(w.Key("outputs"), e.Outputs)
	numbers(w.Key("bindings"), e.Bindings)
	w.EndObject()
}

// WriteJSON writes v as encoding/json would.
func (v Variable) WriteJSON(w *jsonw.Writer) {
	if w.Object().Key("name").String(v.Name).Key("type").String(v.Type); v.Location != nil {
		w.Key("location").Uint64(uint64(*v.Location))
	}
	optionalNumber(w, "component", uint64(v.Component))
	optionalNumber(w, "blendSource", uint64(v.BlendSource))
	optionalString(w, "builtin", v.BuiltIn)
	optionalString(w, "interpolation", v.Interpolation)
	w.EndObject()
}

// WriteJSON writes b as encoding/json would.
func (b Binding) WriteJSON(w *jsonw.Writer) {
	w.Object().Key("group").Uint64(uint64(b.Group)).Key("binding").Uint64(uint64(b.Binding))
	w.Key("name").String(b.Name).Key("kind").String(string(b.Kind))
	optionalString(w, "access", b.Access)
	b.endObject(w.Key("count").Uint64(uint64(b.Count)))
}

// WriteJSON writes m as encoding/json would.
func (m Member) WriteJSON(w *jsonw.Writer) {
	m.endObject(w.Object().Key("name").String(m.Name).Key("offset").Uint64(uint64(m.Offset)))
}

func (l *Layout) endObject(w *jsonw.Writer) {
	w.Key("type").String(l.Type)
	optionalNumber(w, "size", l.Size)
	optionalNumber(w, "arrayStride", uint64(l.ArrayStride))
	optionalNumber(w, "matrixStride", uint64(l.MatrixStride))
	if l.RowMajor {
		w.Key("rowMajor").Bool(true)
	}
	if len(l.Members) > 0 {
		jsonw.List(w.Key("members"), l.Members)
	}
	w.EndObject()
}

// WriteJSON writes c as encoding/json would.
func (c Constant) WriteJSON(w *jsonw.Writer) {
	if w.Object().Key("name").String(c.Name); c.ID != nil {
		w.Key("id").Uint64(uint64(*c.ID))
	}
	optionalString(w.Key("type").String(c.Type), "default", c.Default)
	w.EndObject()
}

func numbers[T int | uint32](w *jsonw.Writer, list []T) {
	w.Array()
	for _, n := range list {
		w.Uint64(uint64(n))
	}
	w.EndArray()
}

func optionalNumber(w *jsonw.Writer, key string, n uint64) {
	if n != 0 {
		w.Key(key).Uint64(n)
	}
}

func optionalString(w *jsonw.Writer, key, s string) {
	if s != "" {
		w.Key(key).String(s)
	}
}
