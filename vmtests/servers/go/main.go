// This is the Go server of the request tests. It speaks HTTP/1.1 and HTTP/2, with or without TLS.
package main

import (
	"crypto/tls"
	"flag"
	"io"
	"log"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
)

var result, sleepers atomic.Uint64

// compute does a fixed amount of work, so a stall makes it take longer.
func compute(request *http.Request) {
	rounds, _ := strconv.Atoi(request.URL.Query().Get("rounds"))
	value := uint64(1)
	for range rounds {
		value = value*6364136223846793005 + 1
	}
	result.Store(value)
}

func work(reply http.ResponseWriter, request *http.Request) {
	io.Copy(io.Discard, request.Body)
	compute(request)
	io.WriteString(reply, "done\n")
}

// stream replies in eight writes and computes before each, so stalls fall inside replies.
func stream(reply http.ResponseWriter, request *http.Request) {
	for range 8 {
		compute(request)
		reply.Write(make([]byte, 1000))
		reply.(http.Flusher).Flush()
	}
}

// sleep stands for a handler that waits for a database, which is slow for one request in 25.
func sleep(reply http.ResponseWriter, _ *http.Request) {
	if sleepers.Add(1)%25 == 0 {
		time.Sleep(400 * time.Millisecond)
	} else {
		time.Sleep(20 * time.Millisecond)
	}
	io.WriteString(reply, "done\n")
}

func main() {
	port := flag.String("port", "8000", "the port, on IPv4 and IPv6")
	version := flag.String("tls", "", "1.2 or 1.3, or nothing for cleartext")
	flag.Parse()

	http.HandleFunc("/work", work)
	http.HandleFunc("/stream", stream)
	http.HandleFunc("/sleep", sleep)
	server := http.Server{Addr: ":" + *port, Protocols: new(http.Protocols)}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetHTTP2(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	if *version == "" {
		log.Fatal(server.ListenAndServe())
	}
	only := map[string]uint16{"1.2": tls.VersionTLS12, "1.3": tls.VersionTLS13}[*version]
	server.TLSConfig = &tls.Config{MinVersion: only, MaxVersion: only}
	log.Fatal(server.ListenAndServeTLS("/tmp/certificate.pem", "/tmp/key.pem"))
}
