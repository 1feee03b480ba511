package community_test

import (
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/domain/community"
	"github.com/homefeed-bff/homefeed/domain/core"
)

func parseVisit(body string) (community.Visit, error) {
	report, err := community.ParseReport([]byte(body))
	if err != nil {
		return community.Visit{}, err
	}
	return report.Visit()
}

func TestAReportMeansTheSameHoweverItIsSpelled(t *testing.T) {
	want := community.Visit{MemberID: 1, ServerID: 20, ChannelID: 9007199254740993} // no float holds the last
	for _, body := range []string{
		`{"userId":1,"serverId":20,"channelId":9007199254740993}`,
		`{"userId":"1","serverId":" 20 ","channelId":"9007199254740993"}`,
		`{"userId":1.0,"serverId":20.0,"channelId":9007199254740993.0}`,
		`{"channelId":9007199254740993,"extra":{"userId":2},"serverId":20,"userId":1}`,
		"\ufeff{\r\n\t\"userId\": 1, \"serverId\": 20, \"channelId\": 9007199254740993\r\n}\r\n",
	} {
		if got, err := parseVisit(body); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", body, got, err)
		}
	}
}

func TestAMalformedReportNamesItsFault(t *testing.T) {
	for body, want := range map[string]string{
		``:                               "the body must be a JSON object",
		`[1,2,3]`:                        "the body must be a JSON object",
		`{"userId":1,`:                   "unexpected end of JSON input",
		`{"userId":1} {"userId":2}`:      "after top-level value",
		`null`:                           "userId is required",
		`{"userId":null}`:                "userId is required",
		`{"userId":true}`:                "userId must be a whole number",
		`{"userId":1,"serverId":""}`:     "serverId is required",
		`{"userId":1,"serverId":2.5}`:    "serverId must be a whole number",
		`{"userId":1,"serverId":[2]}`:    "serverId must be a whole number",
		`{"userId":1,"serverId":2}`:      "channelId is required",
		`{"userId":"1.000"}`:             "userId must be a whole number", // a thousand, in much of the world
		`{"userId":1.0e3}`:               "userId must be a whole number",
		`{"userId":9223372036854775808}`: "userId must be a whole number",
	} {
		if _, err := parseVisit(body); !core.Is(err, core.BadUserInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", body, err, want)
		}
	}
}
