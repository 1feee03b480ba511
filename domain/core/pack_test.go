package core_test

import (
	"strings"
	"testing"
	"unsafe"

	"github.com/homefeed-bff/homefeed/domain/core"
)

func TestPackedTextsAreUnchangedAndLeaveWhatTheyWereCutFrom(t *testing.T) {
	long := strings.Repeat("가", 100)
	title, empty, body := "제목 🎧", "", long[:9]
	core.Pack(&title, nil, &empty, &body)
	if title != "제목 🎧" || empty != "" || body != "가가가" {
		t.Errorf("got %q, %q and %q", title, empty, body)
	}
	if unsafe.StringData(body) == unsafe.StringData(long) {
		t.Error("the body still holds on to the long text")
	}
}
