package main

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	"github.com/homefeed-bff/homefeed/domain/core"
)

const sizedAnswers = 100

// startFloor starts the program in floor/, and returns its load. Its answer is as long as homefeed's plain tabs are on average.
func (h *harness) startFloor(ctx context.Context, homefeed *server, tokens []string) (load, error) {
	var total int
	for i := range sizedAnswers {
		token := tokens[i*len(tokens)/sizedAnswers]
		_, answer, err := fetch(ctx, http.MethodPost, "http://"+homefeed.addr+"/graphql", token, tabRequest)
		if err != nil {
			return load{}, err
		}
		total += len(answer)
	}
	binary, err := h.build(ctx, "floor", "./bench/floor")
	if err != nil {
		return load{}, err
	}
	addrs, err := freeAddresses(ctx, 1)
	if err != nil {
		return load{}, err
	}
	s := &server{name: "Floor", addr: addrs[0], world: homefeed.world}
	ids := core.Map(s.world.memberIDs(), func(id int64) string { return strconv.FormatInt(id, 10) })
	return load{route: s.get("The plain tab's floor", "/tab"), tokens: ids, connections: fullLoad},
		h.launch(ctx, s, "/ready", []string{binary}, "ADDR="+s.addr, fmt.Sprint("ANSWER_BYTES=", total/sizedAnswers))
}
