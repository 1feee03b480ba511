// Package model binds the schema's types to Go types: aliases of domain types where they fit,
// and generated structs for payloads and updates.
package model

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/publicdata"
)

// MarshalNumericID writes a numeric id.
func MarshalNumericID(id int64) graphql.Marshaler {
	return graphql.WriterFunc(func(w io.Writer) { _, _ = w.Write(AppendNumericID(nil, id)) })
}

// AppendNumericID appends a numeric id as a JSON string.
func AppendNumericID(out []byte, id int64) []byte {
	return append(strconv.AppendInt(append(out, '"'), id, 10), '"')
}

// UnmarshalNumericID reads an id given as a string or a number. One that is not a whole number names nothing.
func UnmarshalNumericID(value any) (int64, error) {
	switch value.(type) {
	case string, json.Number, int, int64:
		return core.ParseID(fmt.Sprint(value)), nil
	}
	return 0, core.NewError(core.BadUserInput, "an ID must be a string or a whole number")
}

// MarshalInt writes an Int.
func MarshalInt(n int) graphql.Marshaler { return graphql.MarshalInt(n) }

// UnmarshalInt reads an Int, which GraphQL limits to 32 bits.
func UnmarshalInt(value any) (int, error) {
	n, err := graphql.UnmarshalInt64(value)
	if err != nil || n < math.MinInt32 || n > math.MaxInt32 {
		return 0, core.NewError(core.BadUserInput, "an Int must be a whole number that fits 32 bits")
	}
	return int(n), nil
}

// MarshalDateTime writes a time.
func MarshalDateTime(t time.Time) graphql.Marshaler {
	return graphql.WriterFunc(func(w io.Writer) { _, _ = w.Write(AppendDateTime(nil, t)) })
}

// AppendDateTime appends a time as a JSON string, in UTC and whole seconds.
func AppendDateTime(out []byte, t time.Time) []byte {
	return append(t.UTC().AppendFormat(append(out, '"'), time.RFC3339), '"')
}

// UnmarshalDateTime reads a time that has an offset, to the microsecond.
func UnmarshalDateTime(value any) (time.Time, error) {
	text, _ := value.(string)
	if t, ok := core.ParseTime(text, nil); ok {
		if t = t.UTC(); t.Year() < 0 || t.Year() > 9999 {
			return time.Time{}, core.NewError(core.BadUserInput, "a DateTime must lie in the years 0000 to 9999, in UTC")
		}
		return t.Truncate(time.Microsecond), nil
	}
	if _, ok := core.ParseTime(text, time.UTC); ok {
		return time.Time{}, core.NewError(core.BadUserInput, "the DateTime has no offset: end it with Z or one like +09:00")
	}
	return time.Time{}, core.NewError(core.BadUserInput, "a DateTime must be an RFC 3339 string, like 2026-06-25T18:30:00+09:00")
}

// MarshalPublicJSON writes a stored JSON value as it is.
func MarshalPublicJSON(value publicdata.JSON) graphql.Marshaler {
	return graphql.WriterFunc(func(w io.Writer) { _, _ = io.WriteString(w, string(value)) })
}

// AppendPublicJSON appends a stored JSON value as it is.
func AppendPublicJSON(out []byte, value publicdata.JSON) []byte { return append(out, value...) }

// UnmarshalPublicJSON refuses every value. gqlgen asks for it, although no argument has the type.
func UnmarshalPublicJSON(any) (publicdata.JSON, error) {
	return "", core.NewError(core.BadUserInput, "a JSON value can only be read")
}
