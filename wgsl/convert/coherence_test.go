package convert_test

import (
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
)

func TestCoherentMemory(t *testing.T) {
	const (
		declarations = `layout(local_size_x = 4) in;
			layout(binding = 0) coherent buffer C { uint count, flag, total; uint part[]; };
			layout(binding = 1) buffer O { uint o[]; };
			layout(binding = 2) volatile buffer V { uint signal; float level; };
			layout(binding = 3, r32ui) coherent uniform uimage2D picture;
			shared uint base;
			#define me gl_LocalInvocationIndex
			#define id gl_GlobalInvocationID.x
			bool isLast() { if (me == 0) base = atomicAdd(count, 1); barrier(); return base == gl_NumWorkGroups.x - 1; }
			`
		fence   = "memoryBarrier(); barrier();"
		refused = "between workgroups"
	)
	for _, c := range []struct{ name, body, refusal, has string }{
		{name: "the last workgroup sums", body: "part[id] = id;" + fence + "if (atomicAdd(count, 1) == 7) total = part[0] + part[4];",
			refusal: refused},
		{name: "it learns so from a call", body: "part[id] = id;" + fence + "if (!isLast()) return; o[me] = part[me * 4];",
			refusal: refused},
		{name: "it reads an image",
			body: "imageStore(picture, ivec2(id), uvec4(1)); if (isLast()) o[0] = imageLoad(picture, ivec2(0)).x;", refusal: refused},
		{name: "it reads an atomic sum", body: "atomicAdd(total, id);" + fence + "if (isLast()) o[0] = atomicAdd(total, 0);",
			refusal: refused},
		{name: "it forgot coherent", body: "o[id] = id;" + fence + "if (isLast()) total = o[0] + o[4];", refusal: refused},
		{name: "a lock", body: "while (atomicCompSwap(flag, 0, 1) != 0) {} total += 1; atomicExchange(flag, 0);", refusal: refused},
		{name: "a message", body: "if (id == 0) { total = 1; flag = 1; } else { while (flag == 0) {} o[0] = total; }", refusal: refused},
		{name: "a message without waiting", body: "if (id == 0) { total = 1; flag = 1; } else if (flag == 1) o[0] = total;",
			refusal: refused},
		{name: "waiting on an image", body: "while (imageLoad(picture, ivec2(0)).x == 0) {} o[0] = 1;", refusal: "image"},

		{name: "waiting", body: "if (id == 0) flag = 1; uint seen; do { seen = flag; } while (seen == 0); o[id] = 1;",
			has: "atomicLoad(&C_data.flag)"},
		{name: "waiting a while", body: fence + "if (id == 0) signal = 1; for (int i = 0; i < 9 && signal == 0; i++) o[id] += 1;",
			has: "atomicLoad"},
		{name: "a volatile float", body: "if (id == 0) level = 2; o[id] = uint(level);", has: "array<atomic<u32>, 2>"},

		{name: "neighbours", body: "part[id] = id;" + fence + "o[id] = part[id ^ 1];"},
		{name: "one's own element", body: "part[id] = id; if (part[id] > 2) o[id] = part[id];"},
		{name: "a sort", body: "for (uint k = 1; k < 4; k *= 2) { uint x = part[id ^ k];" + fence + "if (x > part[id]) part[id] = x;" +
			fence + "}"},
		{name: "a bound", body: "if (me == 0) total = 3;" + fence + "for (uint i = 0; i < (total & 3); i++) o[id] += part[i];"},
		{name: "appending a few", body: "o[id] = id;" + fence + "if (atomicAdd(count, 1) < 9) part[id] = o[id ^ 1];", has: "atomicAdd"},
		{name: "appending", body: "part[id] = id;" + fence + "o[atomicAdd(count, 1)] = part[id ^ 1];", has: "atomicAdd"},
		{name: "allocating", body: "if (me == 0) base = atomicAdd(count, 4); barrier(); part[base + me] = id;" + fence +
			"o[id] = part[base + 3 - me];",
			has: "atomicAdd"},
	} {
		module := compileText(t, "comp", declarations+"void main() {"+c.body+"}")
		for _, level := range []core.Level{core.LevelNone, core.LevelSpeed, core.LevelSize} {
			result, err := core.Optimize(module, core.Options{Level: level, To: core.WGSL, Verify: true})
			switch code := string(result.Code); {
			case c.refusal != "":
				if err == nil || !strings.Contains(err.Error(), c.refusal) {
					t.Errorf("%s at level %d: %v\n%s", c.name, level, err, code)
				}
			case err != nil || !strings.Contains(code, c.has) || c.has == "" && strings.Contains(code, "atomic"):
				t.Errorf("%s at level %d: %v\n%s", c.name, level, err, code)
			}
		}
	}
}
