module github.com/shaderopt/shaderopt

go 1.26
