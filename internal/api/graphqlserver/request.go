package graphqlserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/homefeed-bff/homefeed/domain/core"
	trusted "github.com/homefeed-bff/homefeed/domain/document"
)

// request is what a client sends to run one operation, on any transport, in a JSON object or in a URL.
type request struct {
	Query         string          `json:"query"`
	OperationName string          `json:"operationName"`
	Variables     json.RawMessage `json:"variables"`
	Extensions    json.RawMessage `json:"extensions"`
	DocumentID    string          `json:"documentId"`
	DocID         string          `json:"doc_id"` // Relay's name for it

	persisted *persistedQuery // from Extensions
	client    trusted.Version // from the headers
}

// id returns the id of the document that the request names, or "".
func (r request) id() string {
	if r.persisted == nil {
		return cmp.Or(r.DocumentID, r.DocID)
	}
	return cmp.Or(r.DocumentID, r.DocID, r.persisted.Hash)
}

// decode reads the parameters that hold JSON of their own.
func (r request) decode() (request, *refusal) {
	var variables json.RawMessage
	if err := unmarshalParameter(r.Variables, &variables); err != nil {
		return request{}, malformedJSON("variables", err)
	}
	var extensions struct {
		PersistedQuery *persistedQuery `json:"persistedQuery"`
	}
	if err := unmarshalParameter(r.Extensions, &extensions); err != nil {
		return request{}, malformedJSON("extensions", err)
	}
	r.Variables, r.persisted = variables, extensions.PersistedQuery
	return r, nil
}

// unmarshalParameter also reads JSON that is sent inside a string, as forms and older tools do. Blank means absent.
func unmarshalParameter[T any](text []byte, into *T) error {
	var quoted string
	if bytes.HasPrefix(text, []byte(`"`)) && json.Unmarshal(text, &quoted) == nil {
		text = []byte(quoted)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	return json.Unmarshal(text, into)
}

func readRequest(r *http.Request) (request, *refusal) {
	if r.Method == http.MethodGet {
		return readURL(r.URL.RawQuery)
	}
	return readBody(r)
}

func readURL(rawQuery string) (request, *refusal) {
	values, err := url.ParseQuery(rawQuery)
	if err != nil {
		return request{}, malformed("the URL's parameters cannot be read: " + err.Error())
	}
	return request{
		Query: values.Get("query"), OperationName: values.Get("operationName"), DocumentID: values.Get("documentId"), DocID: values.Get("doc_id"),
		Variables: []byte(values.Get("variables")), Extensions: []byte(values.Get("extensions")),
	}.decode()
}

func readBody(r *http.Request) (request, *refusal) {
	if !isJSON(r.Header.Get("Content-Type")) {
		return request{}, refuse(core.BadUserInput, "send the request with Content-Type: application/json, in UTF-8").
			withStatus(http.StatusUnsupportedMediaType)
	}
	body := takeBuffer()
	defer releaseBuffer(body)
	if _, err := body.ReadFrom(r.Body); err != nil {
		return request{}, malformed("the request body did not arrive whole: send it again")
	}
	return decodeRequest(bytes.TrimPrefix(body.Bytes(), []byte("\uFEFF")))
}

func isJSON(contentType string) bool {
	if contentType == mediaJSON {
		return true
	}
	media, params, err := mime.ParseMediaType(contentType)
	charset := strings.ToLower(params["charset"])
	return err == nil && media == mediaJSON && (charset == "" || charset == "utf-8" || charset == "utf8" || charset == "us-ascii")
}

func decodeRequest(text []byte) (request, *refusal) {
	if !utf8.Valid(text) { // encoding/json would turn each bad byte into U+FFFD, and that would be stored
		return request{}, malformed("the request is not UTF-8: encode it in UTF-8")
	}
	var written request
	if err := json.Unmarshal(text, &written); err != nil {
		return request{}, malformedJSON("the request", err)
	}
	return written.decode()
}

func malformedJSON(what string, err error) *refusal {
	wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return malformed(fmt.Sprintf("%s is not valid JSON: %v", what, err))
	case wrongType.Field == "":
		return malformed(what + " must be one JSON object")
	default:
		return malformed(fmt.Sprintf("%s must not be a JSON %s", wrongType.Field, wrongType.Value))
	}
}
