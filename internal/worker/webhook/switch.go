package webhook

import (
	"errors"
	"strings"
)

func isOff(url string) bool { return strings.EqualFold(url, "off") }

// Switch reads from HOMEFEED_WEBHOOK_URL whether the database is to make notifications. It returns nil if that is empty.
func Switch(url string) (on *bool, err error) {
	if url == "" {
		return on, nil
	}
	if !isOff(url) && !isHTTP(url) {
		return nil, errors.New("HOMEFEED_WEBHOOK_URL is not a whole HTTP URL: write it like https://push.example.com/homefeed, or set it to off")
	}
	return new(!isOff(url)), nil
}
