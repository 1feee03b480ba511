package cli

import (
	"fmt"
	"time"
)

// ZoneSettings is the time zone, for the commands that need it and do not serve.
type ZoneSettings struct {
	Name string `name:"time-zone" env:"HOMEFEED_TIME_ZONE" default:"Asia/Seoul" help:"Where days and months begin."`
}

func (s ZoneSettings) load() (*time.Location, error) {
	zone, err := time.LoadLocation(s.Name)
	if err != nil {
		return nil, fmt.Errorf("HOMEFEED_TIME_ZONE %q is unknown: give an IANA name like Asia/Seoul", s.Name)
	}
	return zone, nil
}
