-- An inbox can hold very many deleted or adult items of one creator. Looking up each row's source takes far longer
-- than listing the few items of that creator that are left.

-- +goose Up
create index if not exists news_item_without_source on bff.news_item (creator_id) where type not in ('COMMUNITY_POST', 'AUDIO_CONTENT');

-- The creator's items that can show to a member, or null if there are over max_items. It may list more than will show, and never fewer.
-- +goose StatementBegin
create or replace function bff.remaining_items(creator bigint, with_adult boolean, max_items integer) returns bigint[]
language plpgsql stable set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    keys text[] := array(
        select 'COMMUNITY_POST:' || id from creator_community where member_id = creator and is_active and (with_adult or not is_adult)
        union all
        select 'AUDIO_CONTENT:' || id from content where member_id = creator and is_active and (with_adult or not is_adult)
        union all
        select source_key from bff.news_item where creator_id = creator and type not in ('COMMUNITY_POST', 'AUDIO_CONTENT')
        limit max_items + 1);
begin
    return case when cardinality(keys) <= max_items then array(select id from bff.news_item where source_key = any (keys)) end;
end $$;
-- +goose StatementEnd
