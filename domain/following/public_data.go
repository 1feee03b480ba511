package following

import (
	"hash/maphash"
	"slices"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/domain/publicdata"
)

// RowOfCreator names the row that has a creator's publicData.
func RowOfCreator(c *member.Creator) publicdata.Row {
	return publicdata.Row{Table: publicdata.Creators, ID: c.ID}
}

// RowOfLive names the row that has a live's publicData.
func RowOfLive(l *Live) publicdata.Row { return publicdata.Row{Table: publicdata.Lives, ID: l.ID} }

// RowOfSchedule names the row of the live or the audio that is scheduled.
func RowOfSchedule(s *Schedule) publicdata.Row {
	if s.Type == LiveActivity {
		return publicdata.Row{Table: publicdata.Lives, ID: s.TargetID}
	}
	return publicdata.Row{Table: publicdata.Audios, ID: s.TargetID}
}

// RowOfNews names the row of an item's target, which for a ranking is the ranked creator or audio.
func RowOfNews(n *news.News) publicdata.Row {
	row := publicdata.Row{ID: n.TargetID}
	switch n.Target() {
	case news.TargetCreator:
		row.Table = publicdata.Creators
	case news.TargetPost:
		row.Table = publicdata.Posts
	case news.TargetAudio:
		row.Table = publicdata.Audios
	case news.TargetPhoto:
		row.Table = publicdata.Photos
	}
	return row
}

// publicDataDetails has one detail for each type, so that a post's likes wake no stream that selects only a creator's publicData.
var publicDataDetails = []*Detail{
	publicDataOf("Creator", func(items any) []publicdata.Row { return core.Map(creatorsIn(items), RowOfCreator) }),
	publicDataOf("Live", rowsOfList(RowOfLive)),
	publicDataOf("Schedule", rowsOfList(RowOfSchedule)),
	publicDataOf("News", rowsOfNews),
	publicDataOf("Post", rowsOfTargets(publicdata.Posts)),
	publicDataOf("Audio", rowsOfTargets(publicdata.Audios)),
	publicDataOf("Photo", rowsOfTargets(publicdata.Photos)),
}

func rowsOfList[T any](rowOf func(*T) publicdata.Row) func(items any) []publicdata.Row {
	return func(items any) []publicdata.Row {
		list, _ := items.([]*T)
		return core.Map(list, rowOf)
	}
}

func rowsOfNews(items any) []publicdata.Row { return core.Map(newsIn(items), RowOfNews) }

func rowsOfTargets(table publicdata.Table) func(items any) []publicdata.Row {
	return func(items any) []publicdata.Row {
		return slices.DeleteFunc(rowsOfNews(items), func(row publicdata.Row) bool { return row.Table != table })
	}
}

var publicDataSeed = maphash.MakeSeed()

func publicDataOf(typeName string, rows func(items any) []publicdata.Row) *Detail {
	return &Detail{Fields: []string{typeName + ".publicData"}, Rows: rows, Values: func(t *Tab, items any) (hashes []int64, _ error) {
		for _, row := range rows(items) {
			value, err := t.HeldPublicData.Of(row)
			if err != nil {
				return nil, err
			}
			var hash uint64
			if value != nil {
				hash = maphash.String(publicDataSeed, string(*value))
			}
			hashes = append(hashes, int64(hash>>1))
		}
		return hashes, nil
	}}
}
