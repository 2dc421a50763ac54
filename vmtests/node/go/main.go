// Prints how many threads the Go runtime will run at once, and then sleeps.
package main

import (
	"fmt"
	"runtime"
	"time"
)

func main() {
	fmt.Println(runtime.Version(), runtime.GOMAXPROCS(0))
	time.Sleep(time.Hour)
}
