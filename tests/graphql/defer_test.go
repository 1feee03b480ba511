package graphql_test

import (
	"net/http"
	"strings"
	"testing"
)

const deferredTab = `{"query":"{ followingTab { isLoginRequired ... @defer { followingCreators { id ... @defer { nickname } } } } }"}`

func TestADeferredSectionFollowsInAPartOfItsOwn(t *testing.T) {
	t.Parallel()
	got := start(t).send(http.MethodPost, "", deferredTab, "Accept", "multipart/mixed;deferSpec=20220824,application/json")
	const delimiter, header = "\r\n---", "\r\nContent-Type: application/json; charset=utf-8\r\n\r\n"
	got.wantText(t, delimiter+
		header+`{"data":{"followingTab":{"isLoginRequired":false}},"hasNext":true}`+delimiter+
		header+`{"incremental":[{"data":{"followingCreators":[{"id":"1","nickname":"creator"}]},"path":["followingTab"]}],"hasNext":false}`+delimiter+
		"--\r\n")
	if contentType := got.Header.Get("Content-Type"); !strings.HasPrefix(contentType, "multipart/mixed") {
		t.Errorf("Content-Type is %s", contentType)
	}
}

func TestAClientThatCannotStreamGetsDeferredSectionsAtOnce(t *testing.T) {
	t.Parallel()
	start(t).send(http.MethodPost, "", deferredTab).
		wantText(t, `{"data":{"followingTab":{"isLoginRequired":false,"followingCreators":[{"id":"1","nickname":"creator"}]}}}`)
}

func TestTwoPartsGetTheirOwnFieldsOfOneSection(t *testing.T) {
	t.Parallel()
	const query = `{"query":"{ followingTab { followingCreators { id } ... @defer { followingCreators { nickname } } } }"}`
	got := start(t).send(http.MethodPost, "", query, "Accept", "multipart/mixed")
	for _, want := range []string{`"followingCreators":[{"id":"1"}]`, `"followingCreators":[{"nickname":"creator"}]`} {
		if !strings.Contains(got.Body, want) {
			t.Errorf("%s lacks %s", got.Body, want)
		}
	}
}
