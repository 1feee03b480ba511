// Package document keeps trusted documents: the GraphQL texts that a version of an app publishes, and then sends by id.
// To this package a text is only text.
package document

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	maxNameBytes = 100 // of a client's name, and of its version
	maxIDBytes   = 200
)

// Document is a text with its id.
type Document struct {
	ID       string // as NormalID gives it
	Text     string
	Hash     string    // of the text
	Versions []Version // those that have published it
}

// HashOf returns a text's SHA-256, in hex.
func HashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// NormalID gives a SHA-256 one spelling: lower-case hex, without the "sha256:" that Code Generator writes. Any other id stays as it is.
func NormalID(id string) string {
	digits := strings.TrimPrefix(id, "sha256:")
	if len(digits) != 2*sha256.Size || strings.Trim(digits, "0123456789abcdefABCDEF") != "" {
		return id
	}
	return strings.ToLower(digits)
}

// Version is one version of a client, such as 4.2.0 of the iOS app.
type Version struct{ Client, Name string }

// ClaimedVersion returns the version that a request's headers name. Anybody may send those, so they are cut short and made valid UTF-8.
func ClaimedVersion(client, name string) Version {
	bounded := func(text string) string {
		return strings.ToValidUTF8(strings.TrimSpace(text[:min(len(text), maxNameBytes)]), "?")
	}
	return Version{Client: bounded(client), Name: bounded(name)}
}

func (v Version) String() string { return v.Client + " " + v.Name }

// Check refuses a version that no request's headers could name.
func (v Version) Check() error {
	return cmp.Or(checkName("the client's name", v.Client, maxNameBytes), checkName("the version", v.Name, maxNameBytes))
}

func checkName(what, name string, maxBytes int) error {
	switch {
	case name == "":
		return fmt.Errorf("%s is empty", what)
	case len(name) > maxBytes:
		return fmt.Errorf("%s is longer than %d bytes", what, maxBytes)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) || name != strings.TrimSpace(name):
		return fmt.Errorf("%s is %q: it must be UTF-8, with no control character and no space at either end", what, name)
	}
	return nil
}

// Publication says what a version has published.
type Publication struct {
	Version   Version
	Documents int64
	At        time.Time // when it first did
}

// Use is a version's running of one operation. With no document and no operation, it is any request that names the version.
type Use struct {
	Version               Version
	DocumentID, Operation string
}

// TakenError refuses ids that were published with other texts.
type TakenError struct{ IDs []string }

func (e *TakenError) Error() string {
	return "these ids were published with other texts: " + strings.Join(e.IDs, ", ")
}
