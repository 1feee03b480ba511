-- A team's own JSON on creators and their items, which is served as publicData.
--
-- sqlc does not read this block, so it leaves the column out of every "select *". That is wanted:
-- a value may have any size, and only the statement that checks its size may read it.

-- +goose Up
-- +goose StatementBegin
do $$
declare
    relation regclass;
begin
    foreach relation in array '{member, live_room, content, photo, creator_community}'::regclass[] loop
        -- A team that replicates into these tables may have added it already.
        if not exists (select from pg_attribute where attrelid = relation and attname = 'public_data') then
            execute format('alter table %s add column public_data jsonb', relation);
        elsif not exists (select from pg_attribute where attrelid = relation and attname = 'public_data' and atttypid = 'jsonb'::regtype) then
            raise 'the table % has a column public_data that is not jsonb: rename it, or change its type if every member may see it', relation;
        end if;
    end loop;
end $$;
-- +goose StatementEnd
