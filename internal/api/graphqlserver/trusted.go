package graphqlserver

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"

	"github.com/homefeed-bff/homefeed/domain/core"
	trusted "github.com/homefeed-bff/homefeed/domain/document"
)

// Policy says what happens to an operation that is not published.
type Policy string

// The values of HOMEFEED_DOCUMENTS.
const (
	RunAny        Policy = "any"
	LogOthers     Policy = "log"
	OnlyPublished Policy = "only"
)

// The codes that Apollo's router gives, and so those that clients know.
const (
	queryNotInSafelist      core.Code = "QUERY_NOT_IN_SAFELIST"
	persistedQueryNotInList core.Code = "PERSISTED_QUERY_NOT_IN_LIST"
)

// source is where a request's document comes from: the published ones, or else a text.
type source struct {
	published trusted.Match
	text      string
	version   *trusted.Version // nil unless the request names one that is published
}

// policyFor exempts services. A Federation gateway is not one: it sends the member's token, and so could any member.
func (s *Server) policyFor(ctx context.Context) Policy {
	if s.settings.Documents != RunAny && core.CallerFrom(ctx).Kind == core.Service {
		return RunAny
	}
	return s.settings.Documents
}

// find returns what a request holds or names. A published id always means its published text, so neither
// a text that comes with it nor an automatic persisted query can stand in for that.
func (s *Server) find(ctx context.Context, req request, policy Policy) (source, *refusal) {
	var outage error
	list, id := s.Published.Last(), req.id()
	if id != "" || policy != RunAny {
		list, outage = s.Published.Current(ctx, s.FieldTimeout)
	}
	found := source{published: list.ByID(id), version: list.Version(req.client)}
	if found.published != nil {
		return found, nil
	}

	var refused *refusal
	name := req.OperationName
	switch {
	case req.Query == "" && id != "" && (policy == OnlyPublished || req.persisted == nil):
		refused = refuse(persistedQueryNotInList, fmt.Sprintf("no document is published with the id %.200q: publish it with `homefeed documents publish`", id))
	case policy == OnlyPublished && req.Query != "":
		if found.published = list.ByText(req.Query, s.documents.fingerprint); found.published != nil {
			return found, nil
		}
		name = cmp.Or(name, trusted.OperationName(req.Query))
		refused = refuse(queryNotInSafelist, fmt.Sprintf("this server runs only published operations: publish %.*s with `homefeed documents publish`",
			maxNameBytes, cmp.Or(name, "this one")))
	default:
		if found.text, refused = s.persisted.text(req); refused == nil {
			found.published = list.ByText(found.text, s.documents.fingerprint)
		}
		return found, refused
	}
	if outage != nil { // it may have been published since the list was read
		return source{}, aborted(failure(ctx, outage).Errors)
	}
	if policy != RunAny {
		s.reportUnpublished(ctx, slog.LevelInfo, "refused an operation that is not published", req, found, name)
	}
	return source{}, refused
}

// noteUse records an operation that is about to run.
func (s *Server) noteUse(ctx context.Context, req request, from source, op prepared, policy Policy) {
	s.Usage.Note(from.version, from.published, op.definition.Name)
	s.Observer.OperationStarted(string(op.kind()), from.version)
	// An automatic persisted query is logged even if its text is published, because `only` would not know its hash.
	isAutomatic := from.text != "" && req.Query == ""
	if policy == LogOthers && (from.published == nil || isAutomatic) {
		s.reportUnpublished(ctx, slog.LevelWarn, "ran an operation that is not published", req, from, op.name())
	}
}

// reportUnpublished leaves the text out of the log, since its literals may be a member's own words.
func (s *Server) reportUnpublished(ctx context.Context, level slog.Level, message string, req request, from source, operation string) {
	s.Observer.Unpublished(from.version)
	s.Log.Log(ctx, level, message, "operation", fmt.Sprintf("%.*s", maxNameBytes, operation), "document_id", fmt.Sprintf("%.*s", maxNameBytes, req.id()),
		"client_name", req.client.Client, "client_version", req.client.Name)
}

// clientOf returns the app that a request says it comes from.
func clientOf(header http.Header) trusted.Version {
	first := func(values []string) string {
		if len(values) == 0 {
			return ""
		}
		return values[0]
	}
	// Header.Get would check the names' spelling for every request.
	return trusted.ClaimedVersion(first(header["Apollographql-Client-Name"]), first(header["Apollographql-Client-Version"]))
}

// Fingerprint is the same for texts that differ only in spacing, commas, comments and the order of their definitions.
// Generators reformat what they put in a manifest, so the text that a client sends is seldom the published one to the byte.
// It is empty for a text that is too long or has a bad token.
func Fingerprint(text string) string {
	var (
		definitions []string
		definition  []byte
		nesting     int
	)
	lex := lexer.New(&ast.Source{Input: text})
	for range maxTokens + 1 {
		token, err := lex.ReadToken()
		if err != nil {
			break
		}
		switch token.Kind {
		case lexer.EOF:
			slices.Sort(definitions)
			sum := sha256.Sum256(append([]byte(strings.Join(definitions, "")), definition...))
			return string(sum[:])
		case lexer.Comment:
			continue
		case lexer.BraceL, lexer.ParenL:
			nesting++
		case lexer.BraceR, lexer.ParenR:
			nesting--
		default:
		}
		definition = strconv.AppendInt(append(definition, byte(token.Kind)), int64(len(token.Value)), 10)
		definition = append(append(definition, ':'), token.Value...)
		if token.Kind == lexer.BraceR && nesting == 0 {
			definitions, definition = append(definitions, string(definition)), definition[:0]
		}
	}
	return ""
}
