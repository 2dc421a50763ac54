// This program spins in a known function for 400 ms. Every release of Go can build it.
package main

import "time"

var counter int

//go:noinline
func inner() {
	for i := 0; i < 100000; i++ {
		counter += i
	}
}

//go:noinline
func outer() {
	for start := time.Now(); time.Since(start) < 400*time.Millisecond; {
		inner()
	}
}

func main() {
	outer()
}
