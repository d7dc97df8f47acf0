package check

import (
	"math/bits"
	"slices"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

func (c *checker) directive(id NodeID) {
	switch n := &c.Nodes[id]; n.Kind {
	case syntax.Enable:
		for name := range c.List(n.A) {
			c.Enables |= 1 << c.oneOf(name, wgsl.ExtensionNames[:], "an extension")
		}
		if c.Enables&wgsl.SubgroupSizeControl != 0 {
			c.Enables |= wgsl.Subgroups
		}
	case syntax.Requires:
		for name := range c.List(n.A) {
			c.Requires |= 1 << c.oneOf(name, wgsl.FeatureNames[:], "a language feature")
		}
	case syntax.Diagnostic:
		c.diagnostic(id, c.Decls)
	}
}

func (c *checker) need(extension wgsl.Extensions, id NodeID) {
	if c.Enables&extension != extension {
		name := wgsl.ExtensionNames[bits.TrailingZeros8(uint8(extension))]
		c.fail(id, "'"+c.Text(id)+"' needs 'enable "+name+";'")
	}
}

// oneOf returns the position among names of a word that is not looked up in any scope.
func (c *checker) oneOf(id NodeID, names []string, what string) int {
	i := slices.Index(names, c.Text(id))
	if i < 0 {
		c.fail(id, "'"+c.Text(id)+"' is not "+what)
	}
	return i
}

// filter is a rule in a list of directives or attributes.
type filter struct {
	list NodeID
	rule string
}

// diagnostic applies a directive or attribute, which belongs to the list at siblings.
func (c *checker) diagnostic(id, siblings NodeID) {
	if c.Len(c.Nodes[id].A) != 2 {
		c.fail(id, "a diagnostic filter takes a severity and a rule")
	}
	severity := wgsl.Severity(c.oneOf(c.Nodes[id].A, wgsl.SeverityNames[:], "a severity"))
	rule := c.Nodes[c.Nodes[id].A].Next
	name := c.Nodes[rule]
	if name.Kind == syntax.Member {
		name = c.Nodes[name.A]
	}
	if name.Kind != syntax.Ident || name.A != 0 {
		c.fail(rule, "expected the name of a rule")
	}
	key := filter{siblings, c.Text(rule)}
	if earlier, ok := c.severities[key]; ok && (earlier != severity || c.Nodes[id].Kind == syntax.Attribute) {
		c.fail(rule, "'"+key.rule+"' already has a diagnostic filter here")
	}
	c.severities[key] = severity
	if i := slices.Index(wgsl.RuleNames[:], c.Text(rule)); i >= 0 {
		c.filters[i], c.Filters[i] = severity, max(c.Filters[i], severity)
	} else if c.Nodes[rule].Kind == syntax.Ident { // a rule with a prefix belongs to some other compiler
		c.warn(c.ErrorAt(rule, "there is no diagnostic rule named '"+key.rule+"'"), wgsl.Warning)
	}
}
