package seed

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// table pairs a table's columns with the method that writes its rows in that order.
type table struct {
	name    string
	columns string
	write   func(*world, *rows)
}

var tables = []table{
	{"member", "id, nickname, profile_image, role, member_kind, gender, country_code, is_auth, is_adult_content_visible, is_active, created_at", (*world).writeMembers},
	{"creator_following", "member_id, creator_id, is_active, created_at, followed_at", (*world).writeFollows},
	{"block_member", "member_id, blocked_member_id, is_active", (*world).writeBlocks},
	{"bff.mute", "member_id, creator_id, muted_at, until", (*world).writeMutes},
	{"live_room", "id, member_id, title, channel_name, begin_date_time, is_adult, gender_restriction, is_available_join_creator, is_active", (*world).writeLives},
	{"creator_community", "id, member_id, content, image_path, is_adult, is_active, created_at, price", (*world).writePosts},
	{"post_purchase", "member_id, post_id, is_active", (*world).writePurchases},
	{"content", "id, member_id, title, detail, cover_image, release_date, is_adult, is_active, created_at", (*world).writeAudio},
	{"bff.ranking", "type, period_key, publication, visible_from", (*world).writeRankings},
	{"bff.news_item", "id, source_key, type, creator_id, target_id, publication, published_at, announced_at, visible_from, is_ranking, is_from_call, rank", (*world).writeItems},
	{"bff.inbox_owner", "member_id, read_at", (*world).writeInboxOwners},
	{"bff.inbox", "member_id, head", (*world).writeInboxes},
	{"chat_character", "id, creator_member_id, name, description, image_path, original_work_title, is_adult, is_active, created_at", (*world).writeCharacters},
	{"chat_room", "id, chat_type, is_active", (*world).writeRooms},
	{"chat_participant", "id, chat_room_id, participant_type, member_id, character_id, is_active", (*world).writeParticipants},
	{"chat_message", "id, chat_room_id, participant_id, message_type, message, is_active, created_at", (*world).writeChatMessages},
	{"server", "id, manager_id, name, description, profile, is_open", (*world).writeServers},
	{"server_member", "server_id, member_id", (*world).writeServerMembers},
	{"category", "id, server_id, name", (*world).writeCategories},
	{"channel", "id, server_id, category_id, name, channel_type, is_deleted", (*world).writeChannels},
	{"server_message", "id, channel_id, member_id, parent_id, content, files, is_deleted, created_at", (*world).writeServerMessages},
	{"emoji", "id, server_message_id, member_id, type_id", (*world).writeEmojis},
}

func tableList() string {
	names := make([]string, len(tables))
	for i, t := range tables {
		names[i] = t.name
	}
	return strings.Join(names, ", ")
}

// lockEmptyTables locks the tables and makes sure that they are empty. It also looks before locking,
// so that a mistaken run never stalls a database that is in use.
func lockEmptyTables(ctx context.Context, tx pgx.Tx) error {
	if err := requireEmpty(ctx, tx); err != nil {
		return err
	}
	if err := lockTables(ctx, tx); err != nil {
		return fmt.Errorf("lock the tables: %w", err)
	}
	return requireEmpty(ctx, tx)
}

// lockTables gives its locks back and starts again after a deadlock, since a running server reads the tables in other orders.
func lockTables(ctx context.Context, tx pgx.Tx) error {
	const deadlockDetected = "40P01"
	for {
		err := pgx.BeginFunc(ctx, tx, func(savepoint pgx.Tx) error {
			_, err := savepoint.Exec(ctx, `set local maintenance_work_mem = '512MB'; lock table `+tableList())
			return err
		})
		if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != deadlockDetected {
			return err
		}
	}
}

func requireEmpty(ctx context.Context, tx pgx.Tx) error {
	for _, t := range tables {
		var filled bool
		if err := tx.QueryRow(ctx, `select exists (select from `+t.name+`)`).Scan(&filled); err != nil {
			return fmt.Errorf("read %s: %w", t.name, err)
		}
		switch {
		case filled && t.name == "member":
			return errors.New("the database already has members: seed an empty one")
		case filled:
			return fmt.Errorf("the database already has rows in %s: seed an empty one", t.name)
		}
	}
	return nil
}

// suspendSQL gives the statements that take a table's triggers and indexes away, and those that put them back.
const suspendSQL = `
	select coalesce(string_agg(suspend, ';'), ''), coalesce(string_agg(restore, ';'), '')
	from (
		select format('alter table %s disable trigger %I', tgrelid::regclass, tgname) as suspend,
		       format('alter table %s enable %s trigger %I', tgrelid::regclass,
		              case tgenabled when 'A' then 'always' when 'R' then 'replica' end, tgname) as restore
		from pg_trigger where tgrelid = $1::text::regclass and not tgisinternal and tgenabled <> 'D'
		union all
		select case when conname is null then format('drop index %s', indexrelid::regclass)
		            else format('alter table %s drop constraint %I', indrelid::regclass, conname) end,
		       pg_get_indexdef(indexrelid) || case when conname is null then ''
		            else format(';alter table %s add constraint %2$I %3$s using index %2$I', indrelid::regclass, conname,
		                        case contype when 'p' then 'primary key' else 'unique' end) end
		from pg_index left join pg_constraint on conindid = indexrelid
		where indrelid = $1::text::regclass
	) as parts`

// load copies the rows in with no trigger or index in the way. Truncating the empty table permits
// COPY FREEZE, which spares VACUUM from writing every page a second time.
func (t table) load(ctx context.Context, tx pgx.Tx, w *world, report progress) error {
	var suspend, restore string
	if err := tx.QueryRow(ctx, suspendSQL, t.name).Scan(&suspend, &restore); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, suspend+`; truncate `+t.name); err != nil {
		return err
	}
	source := encode(func(out *rows) { t.write(w, out) }, func(count int) {
		report.step("%-18s %11d rows so far", t.name, count)
	})
	defer func() { _ = source.Close() }()
	copied, err := tx.Conn().PgConn().CopyFrom(ctx, source,
		fmt.Sprintf(`copy %s (%s) from stdin (format binary, freeze)`, t.name, t.columns))
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, restore); err != nil {
		return err
	}
	report.step("%-18s %11d rows", t.name, copied.RowsAffected())
	return nil
}
