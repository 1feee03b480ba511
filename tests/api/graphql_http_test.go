package api_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
)

func TestOrdinaryDifferencesInAGraphQLRequestDoNotMatter(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	const query = `"query":"{ viewer { nickname } }"`
	for name, request := range map[string]struct{ body, header, value string }{
		"a charset":               {`{` + query + `}`, "Content-Type", "Application/JSON; charset=UTF-8"},
		"bearer in lower case":    {`{` + query + `}`, "Authorization", "bearer " + w.token},
		"a browser's Accept":      {`{` + query + `}`, "Accept", "text/html,*/*;q=0.8"},
		"urql's Accept":           {`{` + query + `}`, "Accept", "application/graphql-response+json, application/graphql+json, application/json, text/event-stream, multipart/mixed"},
		"nulls and unknown keys":  {`{` + query + `,"variables":null,"operationName":null,"extensions":{"x":1},"id":3}`, "Accept", "*/*"},
		"an undeclared variable":  {`{` + query + `,"variables":{"spare":1},"operationName":""}`, "Accept", "*/*"},
		"a byte order mark first": {"\uFEFF{" + query + `}`, "Accept", "*/*"},
	} {
		got := w.send(http.MethodPost, "", request.body, request.header, request.value)
		if got.Body != `{"data":{"viewer":{"nickname":"fan"}},"extensions":{"cost":101}}` || got.Header.Get("Content-Length") != "64" {
			t.Errorf("%s: got %d %v %s", name, got.Status, got.Header, got.Body)
		}
	}
}

func TestVariablesAndExtensionsMayBeBlankOrInsideAString(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	const query, absent, given = `query ($on: Boolean! = true) { __typename @include(if: $on) }`, `{"data":{"__typename":"Query"}}`, `{"data":{}}`
	for written, want := range map[string]string{
		`""`: absent, `" \n"`: absent, `null`: absent, `"null"`: absent, `{}`: absent, `"{}"`: absent,
		`{"on":false}`: given, `"{\"on\":false}"`: given,
	} {
		w.send(http.MethodPost, "", `{"query":"`+query+`","operationName":"","variables":`+written+`,"extensions":`+written+`}`).wantText(t, want)
		inURL := url.Values{"query": {query}, "operationName": {""}, "variables": {written}, "extensions": {written}}
		w.send(http.MethodGet, "?"+inURL.Encode(), "").wantText(t, want)
	}
	w.send(http.MethodGet, "?variables=&extensions=+&query="+url.QueryEscape(query), "").wantText(t, absent)
}

func TestWhatIsNotAGraphQLRequestGetsAStatusAndACause(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	inURL := func(query string) string { return "?query=" + url.QueryEscape(query) }
	for _, bad := range []struct {
		method, target, body, contentType string
		status                            int
		cause                             string
	}{
		{"PUT", "", `{"query":"{__typename}"}`, "application/json", 405, "GET or POST"},
		{"GET", inURL(`mutation { calendarUrlReset { userErrors { code } } }`), "", "", 405, "mutation with POST"},
		{"GET", inURL(`subscription { followingTabChanged { sections } }`), "", "", 406, "text/event-stream"},
		{"GET", "", "", "", 400, "no query"},
		{"GET", inURL(`{__typename}`) + "&variables={", "", "", 400, "variables is not valid JSON"},
		{"POST", "", `{"query":"{__typename}"}`, "text/plain", 415, "application/json"},
		{"POST", "", `{"query":"{__typename}"}`, "application/json; charset=euc-kr", 415, "UTF-8"},
		{"POST", "", `{"query":`, "application/json", 400, "not valid JSON"},
		{"POST", "", `[{"query":"{__typename}"}]`, "application/json", 400, "one JSON object"},
		{"POST", "", "{\"query\":\"{__typename} # caf\xe9\"}", "application/json", 400, "not UTF-8"},
		{"POST", "", `{"query":"{__typename}","variables":"on"}`, "application/json", 400, "variables is not valid JSON"},
		{"POST", "", `{"query":"{__typename}","extensions":"[]"}`, "application/json", 400, "extensions must be one JSON object"},
		{"POST", "", `{"query":1}`, "application/json", 400, "query must not be a JSON number"},
		{"POST", "", `{"query":"{__typename}","variables":[]}`, "application/json", 400, "variables must be one JSON object"},
	} {
		got := w.send(bad.method, bad.target, bad.body, "Content-Type", bad.contentType)
		got.wantRefused(t, "BAD_USER_INPUT", bad.cause)
		if got.Status != bad.status {
			t.Errorf("%s: status %d, want %d", bad.cause, got.Status, bad.status)
		}
	}
}

func TestARefusedQueryIs400OnlyForAClientThatPrefersTheGraphQLType(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	for accept, status := range map[string]int{
		"application/json": 200,
		"*/*":              200,
		"application/graphql-response+json;q=0.5, application/json": 200,
		"application/graphql-response+json, application/json;q=0.9": 400,
	} {
		got := w.send(http.MethodPost, "", `{"query":"{"}`, "Accept", accept)
		got.wantRefused(t, "GRAPHQL_PARSE_FAILED", "Expected")
		if got.Status != status {
			t.Errorf("Accept: %s gave %d, want %d", accept, got.Status, status)
		}
	}
}

func TestOperationNameChoosesAmongSeveral(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	target := "?query=" + url.QueryEscape(`query A { a: __typename } query B { b: __typename }`)
	w.send(http.MethodGet, target+"&operationName=B", "").wantText(t, `{"data":{"b":"Query"}}`)
	w.send(http.MethodGet, target, "").wantRefused(t, "GRAPHQL_VALIDATION_FAILED", "several operations")
	w.send(http.MethodGet, target+"&operationName=C", "").wantRefused(t, "GRAPHQL_VALIDATION_FAILED", `named "C"`)
}

func TestAGetIs304UntilItsAnswerChanges(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	target := "?query=" + url.QueryEscape(`{ followingTab { followingCreators { id } } }`)
	first := w.send(http.MethodGet, target, "")
	if !strings.Contains(first.Header.Get("Cache-Control"), "private") {
		t.Errorf("Cache-Control is %q, want private", first.Header.Get("Cache-Control"))
	}
	again := func() int {
		return w.send(http.MethodGet, target, "", "If-None-Match", first.Header.Get("ETag")).Status
	}
	if status := again(); status != http.StatusNotModified {
		t.Errorf("unchanged: status %d", status)
	}
	w.post(`mutation { creatorUnfollow(creatorId: 1) { userErrors { code } } }`, "").wantSuccess(t)
	if status := again(); status != http.StatusOK {
		t.Errorf("after an unfollow: status %d", status)
	}
}

func TestOnlyAQueryThatPassesIsPersistedUnderItsOwnHash(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	send := func(query, hashed string) graphQLAnswer {
		return w.send(http.MethodPost, "", fmt.Sprintf(
			`{"query":%q,"extensions":{"persistedQuery":{"version":1,"sha256Hash":"%x"}}}`, query, sha256.Sum256([]byte(hashed))))
	}
	const good, other, invalid = `{ __typename }`, `{ other: __typename }`, `{ nothing }`

	send(other, good).wantRefused(t, "BAD_USER_INPUT", "not the hash")
	send("", good).wantRefused(t, "PERSISTED_QUERY_NOT_FOUND", "PersistedQueryNotFound")
	send(good, good).wantText(t, `{"data":{"__typename":"Query"}}`)
	send("", good).wantText(t, `{"data":{"__typename":"Query"}}`)
	send(invalid, invalid).wantRefused(t, "GRAPHQL_VALIDATION_FAILED", "nothing")
	send("", invalid).wantRefused(t, "PERSISTED_QUERY_NOT_FOUND", "PersistedQueryNotFound")

	// Six of these are more than the 4 MiB that are kept.
	large := func(i int) string { return good + strings.Repeat(" ", 900_000+i) }
	for i := range 6 {
		send(large(i), large(i)).wantSuccess(t)
	}
	kept := 0
	for i := range 6 {
		if send("", large(i)).Errors() == nil {
			kept++
		}
	}
	if kept == 0 || kept > 4 {
		t.Errorf("%d queries of 900 KB were kept, want 1 to 4", kept)
	}
}

func TestOneRequestsVariablesDoNotChooseTheFieldsOfTheNext(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	const query = `query ($named: Boolean!) { followingTab { followingCreators { ...creator } } }
		fragment creator on Creator { id nickname @include(if: $named) }`
	for _, named := range []bool{true, false, true} {
		want := map[bool]string{true: `{"id":"1","nickname":"creator"}`, false: `{"id":"1"}`}[named]
		w.GraphQL(w.token, query, apptest.Vars{"named": named}).WantData(`{"followingTab":{"followingCreators":[` + want + `]}}`)
	}
}

func TestEachCombinationOfADocumentsConditionsGetsItsOwnFields(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	const query = `query ($a: Boolean! = true, $b: Boolean!, $c: Boolean!) {
		viewer { id a: id @include(if: $a) ... @skip(if: $b) { b: id } ...C @include(if: $c) } } fragment C on Viewer { c: id }`
	for round := range 16 { // twice each, and more of them than the server keeps plans for
		a, b, c := round&1 != 0, round&2 != 0, round&4 != 0
		want, variables := `"id":"2"`, fmt.Sprintf(`"b":%t,"c":%t`, b, c)
		for i, isSelected := range []bool{a, !b, c} {
			if isSelected {
				want += fmt.Sprintf(`,"%c":"2"`, 'a'+i)
			}
		}
		if !a {
			variables += `,"a":false`
		}
		w.post(query, "{"+variables+"}").wantText(t, `{"data":{"viewer":{`+want+`}}}`)
	}
}
