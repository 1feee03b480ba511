-- What pruning needs to know. The defaults and the trigger keep it right whichever build writes.

-- +goose Up
-- Keys from before this column count as made now.
alter table bff.idempotency_key add column if not exists created_at timestamptz not null default now();

-- When pruning last found that the oldest open transaction had ended. pg_stat_activity cannot
-- tell that: it hides other roles' transactions, and does not list prepared ones.
alter table bff.change_horizon add column if not exists advanced_at timestamptz not null default now();

-- +goose StatementBegin
create or replace function bff.date_change_horizon() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    new.advanced_at = now();
    return new;
end $$;
-- +goose StatementEnd

create or replace trigger date_change_horizon before update on bff.change_horizon
    for each row when (old.marked <> new.marked) execute function bff.date_change_horizon();
alter table bff.change_horizon enable always trigger date_change_horizon;
