-- What members keep in homefeed itself.

-- +goose Up
create table bff.mute (
    member_id  bigint not null,
    creator_id bigint not null,
    muted_at   timestamptz not null,
    until      timestamptz, -- null: until an unmute
    primary key (member_id, creator_id)
);

-- The place in the inbox's order up to which a member has read.
create table bff.news_marker (
    member_id    bigint primary key,
    visible_from timestamptz not null,
    publication  bigint not null,
    rank_key     bigint not null, -- the rank and the creator id, negated, so that
    creator_key  bigint not null  -- all four columns grow towards the top of the list
);

create table bff.calendar (
    member_id bigint primary key,
    secret    text not null unique,
    issue_no  bigint not null default nextval('bff.event_no')
);

-- Deactivation revokes a calendar for good: reactivation must not bring the URL back. The trigger
-- only appends, so it cannot make a writer wait; a secret counts while no revocation is newer than it.
create table bff.calendar_revocation (
    member_id bigint not null,
    issue_no  bigint not null default nextval('bff.event_no'),
    primary key (member_id, issue_no)
);

-- +goose StatementBegin
create function bff.revoke_calendar() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    insert into bff.calendar_revocation (member_id) values (old.id);
    return null;
end $$;
-- +goose StatementEnd
revoke all on function bff.revoke_calendar from public;

create trigger revoke_calendar after update on member
    for each row when (old.is_active and not new.is_active) execute function bff.revoke_calendar();
alter table member enable always trigger revoke_calendar;
