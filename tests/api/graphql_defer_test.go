package api_test

import (
	"net/http"
	"strings"
	"testing"
)

const deferredTab = `{"query":"{ followingTab { isLoginRequired ... @defer { followingCreators { id ... @defer { nickname } } } } }"}`

func TestADeferredSectionFollowsInAPartOfItsOwn(t *testing.T) {
	t.Parallel()
	got := startAsFan(t).send(http.MethodPost, "", deferredTab, "Accept", "multipart/mixed;deferSpec=20220824,application/json")
	const delimiter, header = "\r\n---", "\r\nContent-Type: application/json; charset=utf-8\r\n\r\n"
	got.wantText(t, delimiter+
		header+`{"data":{"followingTab":{"isLoginRequired":false}},"hasNext":true}`+delimiter+
		header+`{"incremental":[{"data":{"followingCreators":[{"id":"1"}]},"path":["followingTab"]}],"hasNext":true}`+delimiter+
		header+`{"incremental":[{"data":{"nickname":"creator"},"path":["followingTab","followingCreators",0]}],"hasNext":false}`+delimiter+
		"--\r\n")
	if contentType := got.Header.Get("Content-Type"); !strings.HasPrefix(contentType, "multipart/mixed") {
		t.Errorf("Content-Type is %s", contentType)
	}
}

func TestAClientThatCannotStreamGetsDeferredSectionsAtOnce(t *testing.T) {
	t.Parallel()
	startAsFan(t).send(http.MethodPost, "", deferredTab).
		wantText(t, `{"data":{"followingTab":{"isLoginRequired":false,"followingCreators":[{"id":"1","nickname":"creator"}]}}}`)
}

func TestTwoPartsGetTheirOwnFieldsOfOneSection(t *testing.T) {
	t.Parallel()
	const query = `{"query":"{ followingTab { followingCreators { id } ... @defer { followingCreators { nickname } } } }"}`
	got := startAsFan(t).send(http.MethodPost, "", query, "Accept", "multipart/mixed")
	for _, want := range []string{`"followingCreators":[{"id":"1"}]`, `"followingCreators":[{"nickname":"creator"}]`} {
		if !strings.Contains(got.Body, want) {
			t.Errorf("%s lacks %s", got.Body, want)
		}
	}
}

func TestAPostWithADeferredPayloadIsPublishedOnce(t *testing.T) {
	t.Parallel()
	w := startAsFan(t).as(creator)
	const mutation = `mutation { postCreate(input: { text: "once" }) { userErrors { code } ... @defer { post { text } } } }`
	got := w.send(http.MethodPost, "", requestBody(t, mutation, ""), "Accept", "multipart/mixed")
	if !strings.Contains(got.Body, `{"data":{"post":{"text":"once"}},"path":["postCreate"]}`) || w.Count(`select count(*) from creator_community`) != 1 {
		t.Errorf("got %s", got.Body)
	}
}

func TestAFragmentForOneTypeOfAUnionComesWithItsParent(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	w.GraphQL(w.Token(creator), `mutation { postCreate(input: { text: "text" }) { userErrors { code } } }`, nil).WantData(`{"postCreate":{"userErrors":[]}}`)
	const query = `{ followingTab { recentNews { ... @defer(label: "target") { target {
			... on Post @defer(label: "post") { text creator { id } } ...audio @defer(label: "audio") } } } } }
		fragment audio on Audio { title creator { ... @defer(label: "creator") { nickname } } }`
	got := w.send(http.MethodPost, "", requestBody(t, query, ""), "Accept", "multipart/mixed")
	const want = `{"incremental":[{"data":{"target":{"text":"text","creator":{"id":"1"}}},"path":["followingTab","recentNews",0],"label":"target"}],"hasNext":false}`
	if !strings.Contains(got.Body, want) || strings.Count(got.Body, "incremental") != 1 {
		t.Errorf("got %s", got.Body)
	}
}
