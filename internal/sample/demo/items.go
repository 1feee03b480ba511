package demo

import (
	"context"
	"errors"
	"net/http"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// itemsQuery lists a creator's newest items that show, or else everybody's that do not. A paid post's text stays on the server.
const itemsQuery = `
	select i.kind, i.id, m.nickname, left(i.title, 60)
	from (
		select 'post' as kind, id, member_id, is_active, created_at,
		       case when price > 0 then '(paid)' when content = '' then '(a picture)' else content end as title
		from creator_community
		union all select 'audio', id, member_id, is_active, created_at, title from content
		union all select 'photo', id, member_id, is_active, created_at, title from photo
	) i join member m on m.id = i.member_id
	where i.is_active = @active and (not @active or m.id = @creator) and m.id not in (select e.id from bff.erased_member e)
	order by i.created_at desc, i.id desc limit 30`

type item struct {
	Kind     string `json:"kind"` // as the mutations name it: post, audio or photo
	ID       int64  `json:"id,string"`
	Nickname string `json:"nickname"`
	Title    string `json:"title"`
}

// ServeItems answers with what the page's back office can take down of ?creator=, and with what is down.
// A real back office has such lists from its own database. It asks for no credentials, so only the demo may serve it.
func (w *World) ServeItems(out http.ResponseWriter, r *http.Request) {
	creator := core.ParseID(r.URL.Query().Get("creator"))
	shown, badShown := w.items(r.Context(), creator, true)
	down, badDown := w.items(r.Context(), creator, false)
	if err := errors.Join(badShown, badDown); err != nil {
		w.unavailable(out, r, err)
		return
	}
	writeJSON(out, map[string][]item{"shown": shown, "down": down})
}

func (w *World) items(ctx context.Context, creator int64, active bool) ([]item, error) {
	rows, err := w.DB.Pool().Query(ctx, itemsQuery, pgx.NamedArgs{"creator": creator, "active": active})
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[item])
}
