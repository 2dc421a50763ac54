// This Go service answers cheap requests all the time. One of two things makes it stall now and
// then: a background job, or the collection of a large heap. It prints when each job ran, and can say how
// many collections there were.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"runtime"
	"sort"
	"time"
)

type entry struct {
	next  *entry
	other *entry
}

var cache *entry
var buffer []byte
var garbage = flag.Int("garbage", 0, "the bytes that each request allocates")

func checksum(reply http.ResponseWriter, request *http.Request) {
	buffer = make([]byte, *garbage)
	var block [4096]byte
	fmt.Fprintf(reply, "%x\n", sha256.Sum256(block[:]))
}

func collections(reply http.ResponseWriter, request *http.Request) {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	fmt.Fprintln(reply, stats.NumGC)
}

//go:noinline
func rebuildIndex(keys []int) {
	for i := range keys {
		keys[i] = i * 7919 % 100003
	}
	sort.Ints(keys)
}

func main() {
	keys := flag.Int("keys", 0, "the size of the index that is rebuilt in the background")
	entries := flag.Int("entries", 0, "the number of objects that stay on the heap")
	flag.Parse()
	for i := 0; i < *entries; i++ {
		cache = &entry{cache, cache}
	}
	if *keys > 0 {
		index := make([]int, *keys)
		go func() {
			for range time.Tick(1500 * time.Millisecond) {
				start := time.Now()
				rebuildIndex(index)
				fmt.Println(start.UnixNano(), time.Now().UnixNano())
			}
		}()
	}
	http.HandleFunc("/", checksum)
	http.HandleFunc("/collections", collections)
	log.Fatal(http.ListenAndServe(":"+os.Getenv("PORT"), nil))
}
