package compare

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	tabPath        = "/api/v2/home/following"
	requestTimeout = 10 * time.Second
	maxAnswerBytes = 8 << 20

	legacyName   = "the legacy backend"
	homefeedName = "homefeed"
)

// client follows no redirect, which could take a member's token elsewhere, or lead from one backend to the other.
var client = &http.Client{
	Timeout:       requestTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Backend is one of the two servers.
type Backend struct{ name, base string }

// NewBackends reads the two addresses. Each may have a path prefix, and may end in the tab's route.
func NewBackends(legacyURL, homefeedURL string) (legacy, homefeed *Backend, err error) {
	if legacy, err = newBackend(legacyName, legacyURL); err != nil {
		return nil, nil, err
	}
	if homefeed, err = newBackend(homefeedName, homefeedURL); err != nil {
		return nil, nil, err
	}
	if legacy.base == homefeed.base {
		return nil, nil, errors.New("the legacy backend and homefeed have the same address, so they would always agree: correct one of the addresses")
	}
	return legacy, homefeed, nil
}

func newBackend(name, address string) (*Backend, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" ||
		parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "" {
		return nil, fmt.Errorf("the address of %s is malformed: write it like http://host:8080, without a password or a query", name)
	}
	return &Backend{name, strings.TrimSuffix(strings.TrimRight(parsed.String(), "/"), tabPath)}, nil
}

// answer is a whole HTTP response.
type answer struct {
	status int
	header http.Header
	body   []byte
}

func (b *Backend) send(ctx context.Context, method, path, token string, body []byte) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, method, b.base+path, bytes.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "homefeed-compare")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := client.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswerBytes))
	if _, isLong := errors.AsType[*http.MaxBytesError](err); isLong {
		err = fmt.Errorf("the answer is over the limit of %d MiB", maxAnswerBytes>>20)
	}
	// An error page may quote the request's token, and the report quotes error pages.
	return answer{response.StatusCode, response.Header, bytes.ReplaceAll(text, []byte(token), []byte("TOKEN"))}, err
}

// tab returns a member's tab, or else why there is none to compare.
func (b *Backend) tab(ctx context.Context, token string) (*tab, *difference) {
	fail := func(what, detail string) (*tab, *difference) {
		return nil, &difference{what: b.name + " " + what, detail: detail, isFailure: true}
	}
	got, err := b.send(ctx, http.MethodGet, tabPath, token, nil)
	switch {
	case err != nil:
		return fail("does not answer", err.Error())
	case got.status/100 == 3:
		return fail("redirects, which is not followed: give its final address", "to "+shorten(got.header.Get("Location")))
	case got.status != http.StatusOK:
		return fail(fmt.Sprint("answers with status ", got.status), shorten(string(got.body)))
	}

	t := new(tab)
	if json.Unmarshal(got.body, &t.envelope) != nil || json.Unmarshal(t.envelope[dataName], &t.data) != nil ||
		t.envelope.value("success") == "false" || !t.hasSection() {
		return fail("answers with something other than a tab", shorten(string(got.body)))
	}
	if t.data.value("isLoginRequired") == "true" {
		return fail("asks the member to log in: check that the member is active there, and that it accepts tokens with these JWT settings", "")
	}
	for section := range strings.SplitSeq(got.header.Get("X-Degraded-Sections"), ",") {
		t.degraded = append(t.degraded, strings.TrimSpace(section))
	}
	return t, nil
}
