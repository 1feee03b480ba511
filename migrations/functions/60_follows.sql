-- Dating follows, and keeping them in order with the calls that publish.
--
-- News goes to the follows that began at or before its publication. Instances and the database have different clocks, and two
-- calls can read the same time. So a call's time is moved up, if need be, past what has already happened for that creator.

-- The time of a follow that begins now: after all that calls have published.
create or replace function bff.following_time(creator bigint, present timestamptz) returns timestamptz
language plpgsql stable set enable_seqscan = off set jit = off as $$
begin
    return greatest(present, (select max(published_at) + interval '1 microsecond' from bff.news_item
                              where creator_id = creator and published_at >= present and is_from_call));
end $$;

-- The time of an item that a call publishes now: at or after every follow, as far as clocks can differ.
-- A follow that is dated further ahead is a writer's mistake, and must not change the others' news.
create or replace function bff.publishing_time(creator bigint, present timestamptz) returns timestamptz
language plpgsql stable set enable_seqscan = off set jit = off as $$
begin
    return greatest(present, (select max(followed_at) from creator_following
                              where creator_id = creator and is_active and isfinite(followed_at)
                                and followed_at > present and followed_at <= greatest(present, now()) + interval '2 seconds'));
end $$;

-- A follow that becomes active again is dated anew, unless its writer sets followed_at, even to the date that the row had.
-- Only a trigger on that column can tell that it was set. So three triggers run, in the order of their names.

-- 1. Clear the date of a follow that becomes active again with its old one.
create or replace function bff.clear_follow_date() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    new.followed_at := case when new.followed_at is null then bff.following_time(new.creator_id, clock_timestamp()) end; -- a null from the writer is no date
    return new;
end $$;

create or replace trigger date_follow_1 before update on creator_following
    for each row when (new.is_active and not old.is_active and (new.followed_at is null or new.followed_at = old.followed_at))
    execute function bff.clear_follow_date();

-- 2. Put it back if the writer set the column. A null on any other follow keeps the date too.
create or replace function bff.keep_follow_date() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    new.followed_at := old.followed_at;
    return new;
end $$;

create or replace trigger date_follow_2 before update of followed_at on creator_following
    for each row when (new.followed_at is null) execute function bff.keep_follow_date();

-- A trigger's search_path does not have the source tables, so it reads them through a view.
create or replace view bff.stored_follow as select member_id, creator_id, is_active, followed_at from creator_following;

-- 3. Fill what is still empty: a new follow from its created_at, and any other with the present.
-- An upsert inserts a follow that is stored already, and may then copy this date from `excluded`. An active one keeps its date.
create or replace function bff.fill_follow_date() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
declare
    stored record;
begin
    select is_active, followed_at into stored from bff.stored_follow where member_id = new.member_id and creator_id = new.creator_id
    for no key update; -- waits for an unfollow that has yet to commit
    new.followed_at := case when tg_op = 'UPDATE' or not stored.is_active then bff.following_time(new.creator_id, clock_timestamp())
                            when stored.is_active then stored.followed_at
                            when new.created_at = now() then bff.following_time(new.creator_id, now()) -- the column's default
                            else new.created_at end;
    return new;
end $$;

create or replace trigger date_follow_3 before insert or update on creator_following
    for each row when (new.followed_at is null) execute function bff.fill_follow_date();
