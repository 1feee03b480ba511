package httpserver_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
)

// The sizes lie around those at which net/http, the compressor and the connection stop holding bytes back.
func TestAnswersOfEverySizeArriveWholeAndInOrder(t *testing.T) {
	noise := make([]byte, 1<<20) // compressing leaves it as long
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	f := start(t, func(_ *httpserver.Settings, options *httpserver.Options) {
		options.Routes = append(options.Routes, route("/noise/{size}", func(w http.ResponseWriter, r *http.Request) {
			size, _ := strconv.Atoi(r.PathValue("size"))
			httpserver.Write(w, r, http.StatusOK, "application/json", noise[:size])
		}))
	})
	sizes := []int{len(noise), 100_000, 23_000}
	for size := 0; size < 13_000; size += 97 {
		sizes = append(sizes, size)
	}
	for _, isPlain := range []bool{true, false} {
		transport := &http.Transport{DisableCompression: isPlain, MaxConnsPerHost: 1}
		t.Cleanup(transport.CloseIdleConnections)
		client := &http.Client{Transport: transport, Timeout: waitLimit}
		for _, size := range sizes {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, fmt.Sprintf("http://%s/noise/%d", f.addr, size), http.NoBody)
			must(t, err)
			response, err := client.Do(request)
			must(t, err)
			got, err := io.ReadAll(response.Body)
			must(t, response.Body.Close())
			if err != nil || !bytes.Equal(got, noise[:size]) {
				t.Fatalf("an answer of %d bytes (plain: %t) arrived as %d bytes or as others, with the error %v", size, isPlain, len(got), err)
			}
		}
	}
}
