package opt

import "github.com/shaderopt/shaderopt/opt/pass"

type workers struct{}

func (o *Optimizer) level(goal pass.Goal) { o.Goal = goal }
