package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

const tokenHint = `# Make a token with "homefeed token", and paste
# it into the field at the top of the page.
# The ids below are those of "homefeed demo".

`

// The callers of the examples. The page writes them in its Headers editor, like {{member}}.
const (
	member  = "member"
	creator = "creator"
	service = "service"
)

// example is a file in examples/, with whom it runs as.
type example struct {
	file      string
	caller    string
	variables map[string]string
}

// examples are in an order that tells a story, and leaves the demo's follows and muted creators as they were.
func examples(s Session) []example {
	year, week := s.Now.ISOWeek()
	item := map[string]string{"newsId": s.NewsID}
	audio := map[string]string{"audioId": s.AudioID}
	return []example{
		{"following-tab", member, nil},
		{"news-groups", member, nil},
		{"filter-news", member, nil},
		{"publish-post", creator, nil},
		{"unfollow", member, nil},
		{"follow", member, nil},
		{"subscribe", member, nil},
		{"page-news", member, nil},
		{"live-badge", member, nil},
		{"hide-news", member, item},
		{"unhide-news", member, item},
		{"mark-seen", member, item},
		{"mute", member, nil},
		{"unmute", member, nil},
		{"mute-words", member, nil},
		{"favorite", member, nil},
		{"open-news", member, nil},
		{"creator-page", member, nil},
		{"creators", member, nil},
		{"upcoming", member, nil},
		{"schedule", member, nil},
		{"public-data", member, nil},
		{"paid-post", member, nil},
		{"unlock-post", service, nil},
		{"notification-level", member, nil},
		{"back-office", service, nil},
		{"take-down", service, nil},
		{"restore-post", service, nil},
		{"take-down-audio", service, audio},
		{"restore-audio", service, audio},
		{"suspend-member", service, nil},
		{"restore-member", service, nil},
		{"erase-member", service, nil},
		{"characters", member, nil},
		{"enter-server", member, nil},
		{"visit-channel", member, nil},
		{"publish-ranking", service, map[string]string{
			"period": fmt.Sprintf("%d-W%02d", year, week), "from": s.Now.Format(time.RFC3339),
		}},
	}
}

// tab is what GraphiQL opens on. Each field but Caller is an editor's text. Caller and Headers come only with a token.
type tab struct {
	Query     string `json:"query"`
	Variables string `json:"variables,omitempty"`
	Headers   string `json:"headers,omitempty"`
	Caller    string `json:"caller,omitempty"`
}

// serveTabs answers with the examples of a new session.
func (signIn SignIn) serveTabs(w http.ResponseWriter, _ *http.Request) {
	session, err := signIn()
	if err != nil {
		http.Error(w, "the tokens could not be signed", http.StatusInternalServerError)
		return
	}
	tokens := map[string]string{member: session.MemberToken, creator: session.CreatorToken, service: session.ServiceToken}
	var tabs []tab
	for _, e := range examples(session) {
		query, err := embedded.ReadFile("examples/" + e.file + ".graphql")
		if err != nil {
			panic(err) // the files are ours, and the edge answers a panic with 500
		}
		t := tab{Query: string(query), Variables: editorText(e.variables)}
		if token := tokens[e.caller]; token != "" {
			t.Caller, t.Headers = e.caller, editorText(map[string]string{"Authorization": "Bearer " + token})
		} else {
			t.Query = tokenHint + t.Query
		}
		tabs = append(tabs, t)
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(tabs) // a client that has gone cannot be told
}

func editorText(values map[string]string) string {
	if values == nil {
		return ""
	}
	text, _ := json.MarshalIndent(values, "", "  ") // strings always encode
	return string(text)
}
