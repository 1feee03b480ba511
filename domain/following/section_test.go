package following

import (
	"reflect"
	"slices"
	"testing"

	"github.com/homefeed-bff/homefeed/domain/member"
)

func TestHeldItemsAreEqualToThoseReadAndKeepNoListOfCreatorsInMemory(t *testing.T) {
	follows := []member.Creator{{Profile: &member.Profile{ID: 1}}, {Profile: &member.Profile{ID: 2}}}
	lives := []*Live{{ID: 7, Creator: &follows[1]}, {ID: 8}}
	if held := compact(lives); !reflect.DeepEqual(held, lives) || held[0].Creator == &follows[1] {
		t.Errorf("the held lives are %+v and %+v, want copies with their own creators", held[0], held[1])
	}
	if lives[0].Creator != &follows[1] {
		t.Error("the list that was read has changed")
	}
	if held := compact([]*member.Creator{&follows[0]}); held[0].ID != 1 || held[0] == &follows[0] {
		t.Errorf("the held creator is %+v, want a copy", held[0])
	}
	if held := compact([]*string{new("word")}); *held[0] != "word" {
		t.Errorf("the held text is %q", *held[0])
	}
}

func TestStreamsFindTheCreatorsInASectionOfANewType(t *testing.T) {
	type duet struct{ Host, Guest, unshown *member.Creator }
	type tip struct{ Creator string }
	host, guest := &member.Creator{Profile: &member.Profile{ID: 1}}, &member.Creator{Profile: &member.Profile{ID: 2}}
	found := creatorsIn([]*duet{{Host: host, Guest: guest}, {Host: guest, unshown: host}})
	if want := []*member.Creator{host, guest, guest}; !slices.Equal(found, want) {
		t.Errorf("the creators of two duets, of which one has no guest, are %v; want %v", found, want)
	}
	for _, items := range []any{nil, new(3), []*string{new("")}, []*tip{{"a name"}}} {
		if found := creatorsIn(items); len(found) > 0 {
			t.Errorf("the creators of a %T are %v, want none", items, found)
		}
	}
}
