// This Go service encodes and decodes JSON. It keeps its results, so its garbage collector has work.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"strconv"
	"sync/atomic"
)

type item struct {
	ID    int
	Name  string
	Price float64
	Tags  []string
}

var recent [256]atomic.Pointer[[]item]
var count atomic.Uint64

func order(reply http.ResponseWriter, request *http.Request) {
	size, _ := strconv.Atoi(request.URL.Query().Get("items"))
	items := make([]item, size)
	for i := range items {
		items[i] = item{i, "item " + strconv.Itoa(i), float64(i) / 8, []string{"new", "sale"}}
	}
	text, _ := json.Marshal(items)
	var decoded []item
	json.Unmarshal(text, &decoded)
	recent[count.Add(1)%uint64(len(recent))].Store(&decoded)
	fmt.Fprintln(reply, len(text))
}

func main() {
	http.HandleFunc("/order", order)
	log.Fatal(http.ListenAndServe(":8000", nil))
}
