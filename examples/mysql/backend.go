package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/golang-jwt/jwt/v5"
)

// visibleSQL names the creators whom a member sees. Each section's query begins with it.
const visibleSQL = `
	with creator as (
		select m.id as viewer_id, c.id, c.nickname, concat('` + cdnURL + `/', coalesce(c.profile_image, 'profile/default-profile.png')) as image,
		       min(coalesce(f.updated_at, f.created_at)) as followed_at,
		       m.is_adult_content_visible = 1 and exists(select 1 from auth where member_id = m.id) as shows_adult
		from member m
		join creator_following f on f.member_id = m.id and f.is_active = 1
		join member c on c.id = f.creator_id and c.is_active = 1 and c.role = 'CREATOR'
		where m.id = ? and not exists(
			select 1 from block_member where is_active = 1 and (member_id, blocked_member_id) in ((m.id, c.id), (c.id, m.id)))
		group by m.id, c.id
	), live as (
		select l.*, c.nickname, c.image, date_format(l.begin_date_time - interval 9 hour, '%Y-%m-%dT%TZ') as begin_utc
		from live_room l join creator c on c.id = l.member_id
		where l.is_active = 1 and (l.is_adult = 0 or c.shows_adult)
	), post as (
		select p.*, c.nickname, c.image, date_format(p.created_at - interval 9 hour, '%Y-%m-%dT%TZ') as created_utc,
		       p.price = 0 or exists(select 1 from post_order where member_id = c.viewer_id and post_id = p.id and is_refunded = 0) as is_open
		from community_post p join creator c on c.id = p.writer_id
		where p.deleted_at is null and p.created_at >= c.followed_at and (p.is_adult = 0 or c.shows_adult)
	)`

var sectionSQL = map[string]string{
	"followingCreators": `
		select json_object('creatorId', id, 'creatorNickname', nickname, 'creatorProfileImageUrl', image)
		from creator order by followed_at desc, id desc limit 20`,
	"onAirLives": `
		select json_object('liveId', id, 'creatorNickname', nickname, 'creatorProfileImageUrl', image, 'title', title, 'startedAtUtc', begin_utc)
		from live where channel_name <> '' order by begin_date_time desc, id desc limit 10`,
	"monthlySchedules": `
		select json_object('scheduleId', concat('LIVE:', id), 'creatorId', member_id, 'creatorNickname', nickname, 'creatorProfileImageUrl', image,
		                   'title', title, 'type', 'LIVE', 'targetId', id, 'scheduledAtUtc', begin_utc, 'isOnAir', coalesce(channel_name, '') <> '')
		from live where date(begin_date_time) between date(utc_timestamp() + interval 9 hour) and last_day(utc_timestamp() + interval 9 hour)
		order by begin_date_time, id limit 3`,
	"recentNews": `
		select json_object('newsId', concat('COMMUNITY_POST:', id), 'type', 'COMMUNITY_POST', 'creatorNickname', nickname,
		                   'creatorProfileImageUrl', image, 'title', nickname, 'body', if(is_open, body, ''), 'thumbnailImageUrl', null, 'targetId', id,
		                   'occurredAtUtc', created_utc, 'visibleFromAtUtc', created_utc, 'rank', null)
		from post order by created_at desc limit 30`,
}

// backend stands in for the legacy backend: it answers the tab's route from MySQL, and shares no code with homefeed.
type backend struct {
	mysql  *sql.DB
	secret string
}

func (b backend) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), &claims,
		func(*jwt.Token) (any, error) { return []byte(b.secret), nil }, jwt.WithValidMethods([]string{"HS256"}))
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	}
	data := map[string]any{"isLoginRequired": false, "recentChats": []json.RawMessage{}}
	for section, query := range sectionSQL {
		if data[section], err = b.items(r.Context(), visibleSQL+query, claims.Subject); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"success": true, "message": nil, "data": data}) // the client has left
}

func (b backend) items(ctx context.Context, query, memberID string) ([]json.RawMessage, error) {
	rows, err := b.mysql.QueryContext(ctx, query, memberID)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	items := []json.RawMessage{}
	for rows.Next() {
		var item []byte
		if err := rows.Scan(&item); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}
