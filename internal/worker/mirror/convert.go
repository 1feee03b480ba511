package mirror

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/homefeed-bff/homefeed/storage/mysql"
	"github.com/homefeed-bff/homefeed/storage/postgres/mirrordb"
)

// converter turns MySQL's text into a value for pgx, or into nil if it counts as NULL.
// Its error quotes only the start of a number or of a would-be boolean, since other values may be personal.
type converter func(text []byte) (any, error)

var (
	timeTypes   = []string{"DATETIME", "TIMESTAMP", "DATE"}
	numberTypes = []string{"TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT", "DECIMAL", "FLOAT", "DOUBLE", "YEAR", "BIT"}
)

// newConverter returns nil and a cure if no value of the column could become one of our type.
func newConverter(from mysql.Column, to mirrordb.SourceColumn) (converter, string) {
	var convert converter
	ourType := to.Type
	isTime, isNumber := slices.Contains(timeTypes, from.Type), slices.Contains(numberTypes, from.Type)
	switch {
	case ourType == "text" && to.IsIndexed:
		convert = toIndexedText
	case ourType == "text":
		convert = toText
	case to.Name == "price" && !isTime:
		convert = toPrice
	case ourType == "bigint" && !isTime:
		convert = func(text []byte) (any, error) { return toInteger(text, 64) }
	case ourType == "integer" && !isTime:
		convert = func(text []byte) (any, error) { return toInteger(text, 32) }
	case ourType == "boolean" && !isTime:
		convert = toBoolean
	case ourType == "boolean":
		return nil, "select a condition, like deleted_at IS NULL"
	case ourType == "jsonb" && !isTime:
		convert = toJSON
	case ourType == "timestamp with time zone" && !isNumber && from.Type != "TIME":
		convert = func(text []byte) (any, error) { return toTime(text, from.Zone) }
	case ourType == "timestamp with time zone":
		// FROM_UNIXTIME would use the session's fixed offset, which is an hour off for half the year in a zone with summer time.
		return nil, "select a DATETIME, or for Unix seconds n, DATE_FORMAT('1970-01-01' + INTERVAL n SECOND, '%Y-%m-%dT%T.%fZ')"
	default:
		return nil, "select another value, or leave the column out"
	}
	if from.Type == "BIT" {
		return func(bits []byte) (any, error) { return convert(bitsAsDigits(bits)) }, ""
	}
	return convert, ""
}

// convertRow fills values, and notes the first thing that keeps the row from being written.
// A NULL boolean is false, as in MySQL's WHERE, and is counted in nulls under its column.
func (t *table) convertRow(texts []sql.RawBytes, values []any, nulls []int64) mirrordb.Row {
	row := mirrordb.Row{Values: values}
	for i, text := range texts {
		var err error
		if values[i] = nil; text != nil {
			values[i], err = t.converters[i](text)
		} else if t.Columns[i].Type == "boolean" {
			values[i] = false
			nulls[i]++
		}
		if err == nil && values[i] == nil && t.Columns[i].IsRequired() {
			err = errors.New("is NULL, and has no default")
		}
		if err != nil && row.Problem == "" {
			row.Problem = t.Columns[i].Name + " " + err.Error()
		}
	}
	return row
}

// bitsAsDigits reads a BIT, which comes as bytes from a column and as a digit from some expressions.
func bitsAsDigits(bits []byte) []byte {
	if string(bits) == "0" || string(bits) == "1" {
		return bits
	}
	var n uint64
	for _, b := range bits {
		n = n<<8 | uint64(b)
	}
	return strconv.AppendUint(nil, n, 10)
}

func toText(text []byte) (any, error) { return cleanText(text), nil }

// maxIndexedText is well within the 2,704 bytes of an index's entry.
const maxIndexedText = 1000

func toIndexedText(text []byte) (any, error) {
	clean := cleanText(text)
	if len(clean) > maxIndexedText {
		return nil, fmt.Errorf("is longer than %d bytes", maxIndexedText)
	}
	return clean, nil
}

func cleanText(text []byte) string {
	return strings.ToValidUTF8(strings.ReplaceAll(string(text), "\x00", ""), "\ufffd")
}

func toInteger(text []byte, bits int) (any, error) {
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	n, err := strconv.ParseInt(string(whole), 10, bits)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return nil, fmt.Errorf("is %.30s, which is too large", cleanText(whole))
	case err != nil || len(bytes.Trim(fraction, "0")) > 0:
		return nil, errors.New("is not a whole number")
	}
	return n, nil
}

// toPrice rounds up, so that no paid post becomes free.
func toPrice(text []byte) (any, error) {
	price, err := strconv.ParseFloat(string(bytes.TrimSpace(text)), 64)
	if err != nil || math.IsNaN(price) {
		return nil, errors.New("is not a number")
	}
	return toInteger(strconv.AppendFloat(nil, math.Ceil(price), 'f', 0, 64), 32)
}

func toBoolean(text []byte) (any, error) {
	switch strings.ToLower(string(bytes.TrimSpace(text))) {
	case "1", "\x01", "y", "yes", "t", "true":
		return true, nil
	case "0", "\x00", "n", "no", "f", "false":
		return false, nil
	}
	n, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return nil, fmt.Errorf("is %.30q, which is not a number, Y, N, true or false: select a condition, like status = 'ok' as is_active", text)
	}
	return n != 0, nil
}

var looksLikeDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d($| \d\d:\d\d:\d\d)`)

// toTime counts a zero date as NULL, and likewise one that is not in the calendar, like 2024-00-00.
func toTime(text []byte, zone *time.Location) (any, error) {
	for _, layout := range []string{time.DateTime, time.DateOnly, time.RFC3339} {
		if t, err := time.ParseInLocation(layout, string(text), zone); err == nil {
			return t, nil
		}
	}
	if len(text) == 0 || looksLikeDate.Match(text) {
		return nil, nil
	}
	return nil, errors.New("is not a time")
}

// jsonEscape matches a surrogate pair, or any other single escape.
var jsonEscape = regexp.MustCompile(`(?i)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\u[0-9a-f]{4}|\\.`)

// toJSON mends the two escapes that PostgreSQL refuses: a NUL, and half a surrogate pair.
func toJSON(text []byte) (any, error) {
	document := jsonEscape.ReplaceAllStringFunc(cleanText(text), func(escape string) string {
		switch {
		case escape == `\u0000`:
			return ""
		case len(escape) == len(`\ud800`) && strings.ToLower(escape) >= `\ud800` && strings.ToLower(escape) <= `\udfff`:
			return `\ufffd`
		default:
			return escape
		}
	})
	if strings.TrimSpace(document) == "" {
		return nil, nil
	}
	if !json.Valid([]byte(document)) {
		return nil, errors.New("is not JSON")
	}
	if hasExtremeNumber(document) {
		return nil, errors.New("has a number out of range")
	}
	return document, nil
}

// maxDigits bounds a JSON number's length and its exponent. It is beyond any double, and well within what PostgreSQL takes.
const maxDigits = 1000

func hasExtremeNumber(document string) bool {
	decoder := json.NewDecoder(strings.NewReader(document))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		number, _ := token.(json.Number)
		_, exponent, _ := strings.Cut(strings.ToLower(string(number)), "e")
		power, _ := strconv.Atoi(exponent) // zero if there is none, and the nearest int if it is too large
		if len(number) > maxDigits || power > maxDigits || power < -maxDigits {
			return true
		}
	}
	return false
}
