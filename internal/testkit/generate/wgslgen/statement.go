package wgslgen

import "fmt"

func (g *generator) statements(most int) {
	for n := 1 + g.IntN(most); n > 0 && g.budget > 0; n-- {
		g.budget--
		g.statement()
	}
}

func (g *generator) block() { g.statements(4) }

func (g *generator) statement() {
	switch n := g.IntN(100); {
	case n < 8:
		g.hazard()
	case n < 28:
		g.declare()
	case n < 50:
		g.assign()
	case n < 60:
		t := pick(g, types...)
		g.note("("+g.expression(t, 3)+")", t)
	case n < 70:
		g.branch()
	case n < 74:
		g.switchStatement()
	case n < 86 && g.loops < 3:
		g.loop()
	case g.uniform:
		g.collective()
	default:
		g.nested("if "+g.expression("bool", 2)+" ", g.jump)
	}
}

// note mixes some scalar of a value into the shader's result.
func (g *generator) note(value string, t typ) {
	for !t.isScalar() {
		value, t = g.part(value, t, false)
	}
	if t == "f32" {
		value = "i32(" + value + ")"
	}
	g.line("note(u32(%s));", value)
}

func (g *generator) declare() {
	t := pick(g, types...)
	b := binding{name: g.fresh("v"), t: t}
	target, canPoint := g.place()
	var declaration string
	switch n := g.IntN(10); {
	case n == 0 && canPoint && !target.component:
		declaration = "let %s = &" + escape(target.text) + ";"
		b.t = target.t
		b.mutable = true
		b.local = target.local
		b.text = "(*%s)"
	case n == 1:
		declaration, b.mutable, b.local = "var %s: "+string(t)+";", true, true
	case n < 4:
		declaration = "let %s = " + escape(g.literal(t)) + ";"
	case n < 6:
		declaration = "let %s = " + escape(g.stored(t)) + ";"
	default:
		declaration, b.mutable, b.local = "var %s = "+escape(g.stored(t))+";", true, true
	}
	// Take the name of something in an outer scope, which is then hidden.
	if i := g.IntN(g.inner); g.chance(25) && g.scope[i].name != "" && g.scope[i].text != "" {
		b.name, g.scope[i] = g.scope[i].name, binding{}
	}
	if b.text == "" {
		b.text = "%s"
	}
	b.text = fmt.Sprintf(b.text, b.name)
	g.line(declaration, b.name)
	g.scope = append(g.scope, b)
}

func (g *generator) assign() {
	target, ok := g.place()
	switch t := target.t; {
	case !ok:
		g.line("_ = %s;", g.expression(pick(g, types...), 2))
	case t.isInteger() && t.isScalar() && !target.component && g.chance(20):
		g.line("%s%s;", target.text, pick(g, "++", "--"))
	case t.isInteger() && g.chance(50):
		g.line("%s %s= %s;", target.text, pick(g, "+", "-", "*", "^", "|", "&"), g.expression(t, 2))
	case t.isInteger() && g.chance(20):
		g.line("%s %s= %s;", target.text, pick(g, "/", "%"), g.variable(t))
	default:
		g.line("%s = %s;", target.text, g.stored(t))
	}
}

func (g *generator) branch() {
	if g.uniform && g.chance(40) {
		g.nested(fmt.Sprintf("if input.a.%s > %d ", pick(g, "x", "y"), g.IntN(20)-20), g.block)
		return
	}
	arm := func() {
		g.uniform = false
		if g.block(); g.chance(20) {
			g.jump()
		}
	}
	g.nested("if "+g.expression("bool", 3)+" ", arm)
	for g.chance(20) {
		g.nested("else if "+g.expression("bool", 2)+" ", arm)
	}
	if g.chance(50) {
		g.nested("else ", arm)
	}
}

func (g *generator) jump() {
	switch n := g.IntN(5); {
	case n < 2 && g.canBreak:
		g.line("break;")
	case n < 4 && g.canContinue:
		g.line("continue;")
	case g.canReturn:
		g.line("return %s;", g.stored(g.result))
	default:
		g.assign()
	}
}

func (g *generator) switchStatement() {
	t := pick[typ](g, "i32", "u32")
	g.nested("switch ("+g.expression(t, 2)+") & 3 ", func() {
		cases := pick(g, []string{"case 0", "default", "case 1, 3"}, []string{"case 2, default", "case 1"}, []string{"default"})
		for _, label := range cases {
			g.nested(label+" ", func() {
				g.uniform = false
				g.canBreak = true
				if g.block(); g.chance(30) {
					g.jump()
				}
			})
		}
	})
}

func (g *generator) loop() {
	i, limit := g.fresh("n"), pick(g, "0", "1", "2", "3", "4", "9", "(input.a.z & 3)", "min(bias, 5)")
	uniform := g.uniform && g.chance(40)
	if !uniform && g.chance(30) {
		limit = "(" + g.variable("i32") + " & 3)"
	}
	body := func() {
		g.scope = append(g.scope, binding{text: i, t: "i32"})
		g.context = context{canBreak: !uniform, canContinue: !uniform, canReturn: g.canReturn, uniform: uniform, loops: g.loops + 1}
		g.block()
	}
	switch g.IntN(7) {
	case 5:
		step := 1 + g.IntN(4)
		g.nested(fmt.Sprintf("for (var %s = %d; %[1]s %[3]s %[4]s; %[1]s += %[5]d) ", i, g.IntN(3)-1, pick(g, "<", "<="), limit, step), body)
	case 6:
		g.nested(fmt.Sprintf(pick(g, "for (var %s = max(%s, 0); %[1]s != 0; %[1]s--) ", "for (var %s = %s; %[1]s >= 0; %[1]s--) "), i, limit), body)
	case 0:
		g.nested(fmt.Sprintf("for (var %s = %s; %[1]s > 0; %[1]s -= %[3]d) ", i, limit, 1+g.IntN(2)), body)
	case 1:
		g.line("var %s = 0;", i)
		g.nested(fmt.Sprintf("while %s < %s ", i, limit), func() {
			g.line("%s++;", i)
			body()
		})
	case 2:
		g.line("var %s = 0;", i)
		g.nested("loop ", func() {
			g.declare()
			g.nested("", body)
			g.nested("continuing ", func() {
				g.context = context{loops: g.loops + 1}
				g.scope = append(g.scope, binding{text: i, t: "i32"})
				g.nested("", g.block)
				g.line("%s += 1;", i)
				g.line("break if %s >= %s;", i, pick(g, "1", "3", "(input.a.w & 3)"))
			})
		})
	default:
		g.nested(fmt.Sprintf("for (var %s = 0; %[1]s < %[2]s; %[1]s++) ", i, limit), body)
	}
}

// collective writes something that needs uniform control flow. Its result is used later, if at all.
func (g *generator) collective() {
	name := g.fresh("c")
	switch {
	case !g.compute:
		g.line("let %s = u32(textureSample(image, linear, uv * %d).%s > 0.5);", name, 1+g.IntN(2), pick(g, "r", "g"))
	case g.chance(30):
		g.line("atomicAdd(&total, %s);", g.expression("u32", 2))
		return
	default:
		g.line("shared_[id] = %s;", g.expression("u32", 2))
		if g.chance(50) {
			g.line("let %s = workgroupUniformLoad(&shared_[%d]);", name, g.IntN(4))
			g.line("if %s > 7 { workgroupBarrier(); }", name)
		} else {
			g.line("workgroupBarrier();")
			g.line("let %s = shared_[id ^ %d];", name, 1+g.IntN(3))
			g.line("workgroupBarrier();")
		}
	}
	g.scope = append(g.scope, binding{name: name, text: name, t: "u32"})
}
