package core

import (
	"math"
	"strconv"
)

// NoID stands for an id that is not a whole number. It names nothing, so a lookup of it finds nothing.
const NoID int64 = math.MinInt64

// ParseID reads a decimal id, and returns NoID for anything else.
func ParseID(text string) int64 {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return NoID
	}
	return id
}
