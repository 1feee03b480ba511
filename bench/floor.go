package main

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	"github.com/homefeed-bff/homefeed/domain/core"
)

const sizedAnswers = 100

// The floor's two halves. The chart leaves them out, since they would dwarf the other bars.
const (
	statementsAlone = "The statements alone"
	answerAlone     = "A fixed answer alone"
)

// floorLoads starts the program in floor/, and returns its three loads. Its answer is as long as homefeed's are on average.
func (h *harness) floorLoads(ctx context.Context, homefeed *server, tokens []string) ([]load, error) {
	total := 0
	for i := range sizedAnswers {
		_, answer, err := fetch(ctx, http.MethodPost, "http://"+homefeed.addr+"/graphql", tokens[i*len(tokens)/sizedAnswers], tabRequest)
		if err != nil {
			return nil, err
		}
		total += len(answer)
	}
	binary, err := h.build(ctx, "floor", "./bench/floor")
	if err != nil {
		return nil, err
	}
	addrs, err := freeAddresses(ctx, 1)
	if err != nil {
		return nil, err
	}
	s := &server{name: "Floor", addr: addrs[0], world: homefeed.world}
	ids := core.Map(s.world.memberIDs(), func(id int64) string { return strconv.FormatInt(id, 10) })
	routes := []route{s.get(statementsAlone, "/statements"), s.get(answerAlone, "/answer"), s.get("Statements and answer", "/both")}
	return core.Map(routes, func(r route) load { return load{route: r, tokens: ids, connections: fullLoad} }),
		h.launch(ctx, s, "/answer", []string{binary}, "ADDR="+s.addr, fmt.Sprint("ANSWER_BYTES=", total/sizedAnswers))
}
