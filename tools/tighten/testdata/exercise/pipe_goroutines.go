//go:build goroutines

package main

func pipe(produce func(out func(int)), consume func(int)) {
	values := make(chan int)
	go func() {
		produce(func(value int) { values <- value })
		close(values)
	}()
	for value := range values {
		consume(value)
	}
}
