package news

import (
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// The types of news. Each also has a view in migrations/functions/62_news_sources.sql, and a value in the schema's NewsType.
var (
	CommunityPost  = define(Kind{Type: "COMMUNITY_POST", Target: TargetPost, Table: "creator_community", Plural: "Posts"})
	AudioContent   = define(Kind{Type: "AUDIO_CONTENT", Target: TargetAudio, Table: "content", Plural: "Audio"})
	PhotoContent   = define(Kind{Type: "PHOTO_CONTENT", Target: TargetPhoto, Table: "photo", Plural: "Photo albums"})
	CreatorRanking = define(Kind{Type: "CREATOR_RANKING", Target: TargetCreator})
	ContentRanking = define(Kind{Type: "CONTENT_RANKING", Target: TargetAudio})
)

// Kind defines a type of news. Announcing, streams, notifications, erasure and the inbox commands all go by it.
type Kind struct {
	Type   Type
	Target Target
	// Table is the source table, each of whose rows becomes one item. A kind without one is a ranking.
	Table  Table
	Plural string // what the inbox commands call the table's rows

	tieBreak int64 // orders the items of two kinds that have the same time and id
}

// Type is a kind's name in the API.
type Type string

// Target is what an item is about, and so what its targetId names.
type Target string

// The targets.
const (
	TargetCreator Target = "creator"
	TargetPost    Target = "post"
	TargetAudio   Target = "audio"
	TargetPhoto   Target = "photo"
)

// Table is a source table whose rows become news.
type Table string

var kinds []*Kind

func define(kind Kind) Type {
	kind.tieBreak = int64(^crc32.ChecksumIEEE([]byte(kind.Type)))
	kinds = append(kinds, &kind)
	return kind.Type
}

// Kinds lists every kind.
func Kinds() []*Kind { return kinds }

// Tables lists the source tables of the kinds that have one.
func Tables() (tables []Table) {
	for _, kind := range kinds {
		if !kind.IsRanking() {
			tables = append(tables, kind.Table)
		}
	}
	return tables
}

// Kind returns the type's definition, or nil if there is no such type.
func (t Type) Kind() *Kind { return findKind(func(kind *Kind) bool { return kind.Type == t }) }

// Kind returns the kind of news that the table's rows become, or nil.
func (t Table) Kind() *Kind { return findKind(func(kind *Kind) bool { return kind.Table == t }) }

func findKind(matches func(*Kind) bool) *Kind {
	for _, kind := range kinds {
		if matches(kind) {
			return kind
		}
	}
	return nil
}

// IsRanking reports whether a service publishes the kind's items, for one period at a time.
// Such an item shows its rank as its body, for seven days.
func (k *Kind) IsRanking() bool { return k.Table == "" }

// Rankings lists the kinds of ranking that are about the rows of this kind's table, and show only while those do.
func (k *Kind) Rankings() (types []Type) {
	for _, kind := range kinds {
		if kind.IsRanking() && kind.Target == k.Target {
			types = append(types, kind.Type)
		}
	}
	return types
}

// Key returns "{TYPE}:{targetId}": the source key of a table's row, and the start of a ranking's.
func (t Type) Key(targetID int64) string {
	return string(t) + ":" + strconv.FormatInt(targetID, 10)
}

// parseKey is the reverse of Type.Key. The kind is nil for any other text.
func parseKey(key string) (_ *Kind, targetID int64) {
	name, number, _ := strings.Cut(key, ":")
	if targetID = core.ParseID(number); Type(name).Key(targetID) != key {
		return nil, 0
	}
	return Type(name).Kind(), targetID
}
