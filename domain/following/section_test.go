package following

import (
	"reflect"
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
	type poll struct{ Creator *member.Creator }
	type tip struct{ Creator string }
	author := &member.Creator{Profile: &member.Profile{ID: 1}}
	if found := creatorsIn([]*poll{{author}, {}}); len(found) != 1 || found[0] != author {
		t.Errorf("the creators of two polls, of which one has none, are %v; want %v", found, author)
	}
	for _, items := range []any{nil, new(3), []*string{new("")}, []*tip{{"a name"}}} {
		if found := creatorsIn(items); len(found) > 0 {
			t.Errorf("the creators of a %T are %v, want none", items, found)
		}
	}
}
