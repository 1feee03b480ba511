package graphqlserver

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// gqlgen's transports encode a response with encoding/json.
func TestAResponseIsEncodedAsGqlgenEncodesIt(t *testing.T) {
	failure := &gqlerror.Error{Message: "<\"고장\">\n", Path: ast.Path{ast.PathName("a"), ast.PathIndex(0)}, Extensions: map[string]any{"code": "INTERNAL"}}
	for _, data := range []string{`null`, `{}`, `{"a":[null,"\"한글\" 🎧\n\u001F"]}`} {
		for _, failures := range []gqlerror.List{nil, {failure}, {failure, failure}} {
			response := &graphql.Response{Data: json.RawMessage(data), Errors: failures}
			var got bytes.Buffer
			encodeResponse(&got, response)
			if want := mustMarshal(response); got.String() != string(want) {
				t.Errorf(" got %s\nwant %s", &got, want)
			}
		}
	}
}

func TestPooledRoomKeepsWhatWasWrittenAndBringsNothingOfAnEarlierAnswer(t *testing.T) {
	for _, size := range []int{0, 10, bytes.MinRead, 30_000, 10, maxPooledBuffer + 1, 0} {
		before, value := strings.Repeat("b", size%1000), strings.Repeat("v", size)
		buf := bytes.NewBufferString(before)
		withPooledRoom(func(w io.Writer) { _, _ = io.WriteString(w, value) })(buf)
		if buf.String() != before+value {
			t.Errorf("%d and %d bytes became %d: %.40s", len(before), size, buf.Len(), buf)
		}
		releaseData(&graphql.Response{Data: buf.Bytes()})
	}
}
