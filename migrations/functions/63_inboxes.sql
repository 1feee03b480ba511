-- Reading news by the rule, and dropping inboxes. What a member sees is decided in Go, by news.Item.verdict.
-- Each "offset 0" keeps the planner from merging a subquery into a join of whole tables.

-- The items at or below a member's marker that may be unread: those that came or moved after it was set, those of the follows
-- that it was not set with, and those that it lists.
create or replace function bff.late_items(member bigint) returns setof bff.news_item
language plpgsql stable rows 10 set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
    return query
        select i.* from bff.news_marker m
        cross join lateral (
            select n.* from creator_following f
            cross join lateral (select * from bff.news_item where creator_id = f.creator_id and event_no > m.event_no and visible_from <= m.visible_from offset 0) n
            where f.member_id = m.member_id and f.is_active and f.followed_at <= n.published_at
            union all
            select n.* from (select creator_id, followed_at from creator_following where member_id = m.member_id and is_active
                             except select * from unnest(m.followed_creators, m.followed_since)) f
            cross join lateral (select * from bff.news_item where creator_id = f.creator_id and published_at >= f.followed_at and event_no <= m.event_no offset 0) n
            union all
            select * from bff.news_item where id = any (m.unread_items) offset 0) i
        where m.member_id = member and (i.visible_from, i.publication) <= (m.visible_from, m.publication);
end $$;

-- The rule: the rows that follows give, from a place down to a time, the newest first. It goes past size to finish a publication.
-- A few items of each creator first show how far down so many rows reach at most, so that no creator's older items are read.
create or replace function bff.rows_by_rule(creators bigint[], dates timestamptz[], at timestamptz, below bigint, down_to timestamptz, size integer)
returns table (visible_from timestamptz, publication bigint, item_id bigint, creator_id bigint)
language plpgsql stable rows 100 set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
    down_to := coalesce((
        select i.visible_from from unnest(creators, dates) f (id, began)
        cross join lateral (select n.visible_from from bff.news_item n
                            where n.creator_id = f.id and (n.visible_from, n.publication) <= (at, below) and n.visible_from >= down_to and n.published_at >= f.began
                            order by n.visible_from desc, n.publication desc limit least(size, 1 + 2 * size / greatest(cardinality(creators), 1))) i
        order by 1 desc offset size - 1 limit 1), down_to);
    return query
        select i.visible_from, i.publication, i.id, f.id from unnest(creators, dates) f (id, began)
        cross join lateral (select n.visible_from, n.publication, n.id from bff.news_item n
                            where n.creator_id = f.id and (n.visible_from, n.publication) <= (at, below) and n.visible_from >= down_to and n.published_at >= f.began
                            order by n.visible_from desc, n.publication desc fetch first (size) rows with ties) i
        order by 1 desc, 2 desc fetch first (size) rows with ties;
end $$;

-- Has the inbox dropped of a member who is deactivated, deleted or erased.
create or replace function bff.queue_inbox_drop() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
begin
    insert into bff.inbox_drop select member_id from bff.inbox_owner where member_id = coalesce(old.id, new.id);
    return null;
end $$;

create or replace trigger drop_inbox after delete on member for each row execute function bff.queue_inbox_drop();
create or replace trigger drop_inbox_update after update on member
    for each row when (old.is_active and not new.is_active or old.id <> new.id) execute function bff.queue_inbox_drop();
create or replace trigger drop_inbox after insert on bff.erased_member for each row execute function bff.queue_inbox_drop();

-- For each member in turn, the active ones of their 50 purchases of the highest post ids, and the lowest id if they may have more.
-- While post_purchase is locked it returns no rows, so that no request waits for that table.
-- The member's statement ignores any other error too, which leaves it to fail only the news that has a paid post.
create or replace function bff.latest_purchases(members bigint[], ignores_errors boolean) returns table (post_ids bigint[], down_to bigint)
language plpgsql stable rows 10 set lock_timeout = '10ms' set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
    return query
        select coalesce(latest.post_ids, '{}'), latest.down_to from unnest(members) with ordinality m (id, place)
        cross join lateral (select array_agg(post_id) filter (where is_active) post_ids, case when count(*) = 50 then min(post_id) end down_to
                            from (select post_id, is_active from post_purchase where member_id = m.id order by post_id desc limit 50) p) latest
        order by m.place;
exception
    when lock_not_available then
        return;
    when others then
        if not ignores_errors then
            raise;
        end if;
end $$;
