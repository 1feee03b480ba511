package core

import (
	"context"
	"strconv"
)

// Language is a language of the labels that homefeed writes itself. What members write is never translated.
// A label is made for each response, so that no cache holds one.
type Language uint8

// The languages. The zero value is Korean.
const (
	Korean Language = iota
	English
	Japanese
)

// Languages lists every language that has labels.
var Languages = []Language{Korean, English, Japanese}

var labels = [...]struct {
	code, voiceMessage, image, beforeRank, afterRank, afterNickname, calendar string
}{
	Korean:   {"ko", "[음성 메시지]", "[이미지]", "", "위", "님의 라이브", "팔로잉"},
	English:  {"en", "[Voice message]", "[Image]", "No. ", "", "'s live", "Following"},
	Japanese: {"ja", "[音声メッセージ]", "[画像]", "", "位", "さんのライブ", "フォロー中"},
}

// String returns the language's ISO 639-1 code.
func (l Language) String() string { return labels[l].code }

// VoiceMessage stands for a voice message in a list of chats.
func (l Language) VoiceMessage() string { return labels[l].voiceMessage }

// Image stands for an image in a list of chats.
func (l Language) Image() string { return labels[l].image }

// Rank names a place in a ranking.
func (l Language) Rank(rank int) string {
	return labels[l].beforeRank + strconv.Itoa(rank) + labels[l].afterRank
}

// UntitledLive names a live by its creator.
func (l Language) UntitledLive(nickname string) string { return nickname + labels[l].afterNickname }

// Calendar names a member's calendar.
func (l Language) Calendar() string { return labels[l].calendar }

type languageKey struct{}

// WithLanguage returns a context that carries the language of a response.
func WithLanguage(ctx context.Context, language Language) context.Context {
	return context.WithValue(ctx, languageKey{}, language)
}

// LanguageFrom returns the context's language, which is Korean unless set.
func LanguageFrom(ctx context.Context) Language {
	language, _ := ctx.Value(languageKey{}).(Language)
	return language
}
