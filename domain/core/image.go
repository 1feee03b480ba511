package core

import (
	"regexp"
	"strings"
)

const (
	defaultProfileImage = "profile/default-profile.png"
	maxImagePath        = 500
)

var (
	urlScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.\t\r\n-]*:`) // browsers ignore tabs and newlines in a URL
	extension = regexp.MustCompile(`\.[A-Za-z]\w*$`)
)

// CDN is the base URL under which image paths are served. It may be empty.
type CDN string

// ProfileURL returns the URL of a profile image, or of the default one when there is none.
func (c CDN) ProfileURL(path *string) string {
	if path == nil || IsBlank(*path) {
		return c.URL(defaultProfileImage)
	}
	return c.URL(*path)
}

// ThumbnailURL returns the URL of an image, or nil when there is none.
func (c CDN) ThumbnailURL(path *string) *string {
	if path == nil || IsBlank(*path) {
		return nil
	}
	return new(c.URL(*path))
}

// URL joins the base and a path with exactly one slash. An http(s) URL keeps its own host.
// What a URL may not hold is percent-encoded, because the parsers of iOS and Java refuse it. Escapes that are there already stay.
func (c CDN) URL(path string) string {
	path = strings.TrimSpace(path)
	if isWebURL(path) {
		host := strings.Index(path, "//") + 2
		if end := strings.IndexAny(path[host:], "/?#"); end >= 0 && !isPlain(path[host+end:], &inQuery) {
			return path[:host+end] + escapeKeepingParts(path[host+end:])
		}
		return path
	}
	if path = strings.TrimLeft(path, `/\`); !isPlain(path, &inPath) {
		name, query := splitQuery(path)
		path = escape(name, &inPath) + escapeKeepingParts(query)
	}
	return strings.TrimRight(string(c), "/") + "/" + path
}

// byteSet holds the bytes that RFC 3986 allows unescaped in a part of a URL.
type byteSet [256]bool

var inPath, inQuery = pathBytesAnd(""), pathBytesAnd("?")

func pathBytesAnd(others string) (set byteSet) {
	for _, b := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~!$&'()*+,;=:@/" + others) {
		set[b] = true
	}
	return set
}

func isPlain(text string, allowed *byteSet) bool {
	for i := range len(text) {
		if !allowed[text[i]] {
			return false
		}
	}
	return true
}

// escapeKeepingParts escapes the end of a URL, in which "?" begins the query and the first "#" begins the fragment.
func escapeKeepingParts(text string) string {
	if before, fragment, found := strings.Cut(text, "#"); found {
		return escape(before, &inQuery) + "#" + escape(fragment, &inQuery)
	}
	return escape(text, &inQuery)
}

// escape percent-encodes the bytes that are not allowed. Unlike net/url's functions, it does not encode an escape a second time.
func escape(text string, allowed *byteSet) string {
	const digits = "0123456789ABCDEF"
	escaped := make([]byte, 0, 128)
	for i := range len(text) {
		if b := text[i]; allowed[b] || b == '%' && i+2 < len(text) && isHex(text[i+1]) && isHex(text[i+2]) {
			escaped = append(escaped, b)
		} else {
			escaped = append(escaped, '%', digits[b>>4], digits[b&15])
		}
	}
	return string(escaped)
}

func isHex(b byte) bool { return strings.IndexByte("0123456789ABCDEFabcdef", b) >= 0 }

// splitQuery splits a path at its first question mark, unless that is a part of the file's name, as in "why?.png":
// the extension comes only after it, and no parameter does.
func splitQuery(path string) (name, query string) {
	name, rest, found := strings.Cut(path, "?")
	if found && !extension.MatchString(name) && extension.MatchString(rest) && !strings.Contains(rest, "=") {
		return path, ""
	}
	return name, path[len(name):]
}

// CheckImagePath refuses a path that is too long or has a scheme other than http(s). Nil is valid.
func CheckImagePath(field string, path *string) error {
	if path == nil {
		return nil
	}
	if trimmed := strings.TrimSpace(*path); urlScheme.MatchString(trimmed) && !isWebURL(trimmed) {
		return FieldError(Invalid, field, field+" must be a path or an http(s):// URL")
	}
	return CheckText(field, *path, maxImagePath)
}

func isWebURL(path string) bool {
	scheme, _, found := strings.Cut(path, "://")
	return found && (strings.EqualFold(scheme, "https") || strings.EqualFold(scheme, "http"))
}
