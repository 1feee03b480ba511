package community

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// Report is the JSON in which legacy clients and services report a visit, over HTTP and Kafka alike.
type Report struct {
	Type      json.RawMessage `json:"type"`
	UserID    json.RawMessage `json:"userId"`
	ServerID  json.RawMessage `json:"serverId"`
	ChannelID json.RawMessage `json:"channelId"`
}

// ParseReport reads a JSON object, and ignores the keys that it does not know.
func ParseReport(data []byte) (Report, error) {
	var report Report
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &report); err != nil {
		message := "the body must be a JSON object with userId, serverId and channelId"
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			message += ": " + syntax.Error()
		}
		return Report{}, core.FieldError(core.BadUserInput, "body", message)
	}
	return report, nil
}

// IsOtherEvent reports whether the object names an event type, which a visit never does.
func (r Report) IsOtherEvent() bool { return textOf(r.Type) != "" }

// Visit returns the visit, with no time, or an error that names the first id that is missing or malformed.
// An id is a number or a string that holds one.
func (r Report) Visit() (visit Visit, err error) {
	if visit.MemberID, err = ParseNumber("userId", textOf(r.UserID)); err != nil {
		return Visit{}, err
	}
	if visit.ServerID, err = ParseNumber("serverId", textOf(r.ServerID)); err != nil {
		return Visit{}, err
	}
	if visit.ChannelID, err = ParseNumber("channelId", textOf(r.ChannelID)); err != nil {
		return Visit{}, err
	}
	return visit, nil
}

// textOf returns a JSON string's content, nothing for null, and any other value as it is written.
func textOf(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// ParseNumber reads a whole number of a legacy request. It never goes through a float, which would
// turn a large id into its neighbour, but it accepts the "7.0" of encoders that have only floats.
func ParseNumber(field, text string) (int64, error) {
	if core.IsBlank(text) {
		return 0, core.FieldError(core.BadUserInput, field, field+" is required")
	}
	number, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimSpace(text), ".0"), 10, 64)
	if err != nil {
		return 0, core.FieldError(core.BadUserInput, field, field+" must be a whole number of at most 64 bits, in decimal digits")
	}
	return number, nil
}
