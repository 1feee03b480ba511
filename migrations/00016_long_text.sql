-- Other systems store text and lists of any length. These let a read fetch only as much as an answer can hold.

-- +goose Up
-- The first bytes of a longer text, to the end of a code point. PostgreSQL reads only that slice of a long value.
-- It works on bytes, because in a SQL_ASCII database left() alone can end inside a code point.
-- +goose StatementBegin
create function bff.cut_text(stored text, size integer) returns text language plpgsql stable strict parallel safe as $$
declare
    bytes bytea := convert_to(left(stored, size + 1), getdatabaseencoding());
begin
    while size > 0 and get_byte(bytes, size) & 192 = 128 loop -- a continuation byte of UTF-8
        size := size - 1;
    end loop;
    return convert_from(substr(bytes, 1, size), getdatabaseencoding());
end $$;
-- +goose StatementEnd

-- A text, or as much of it as fits in so many bytes. The planner inlines this, so text that fits costs one comparison.
create function bff.prefix(stored text, size integer) returns text language sql stable parallel safe
    return case when octet_length(stored) > size then bff.cut_text(stored, size) else stored end;

-- A name, title, description or image path. The longest title that a mutation accepts fits.
create function bff.short_text(stored text) returns text language sql stable parallel safe
    return bff.prefix(stored, 16384);

-- The first entries of a JSON array: at most so many, and as many as fit in so many bytes. Null for any other value.
-- +goose StatementBegin
create function bff.first_entries(stored jsonb, entries integer, size integer) returns jsonb language sql stable strict parallel safe as $$
    select jsonb_agg(entry order by place) from (
        select entry, place, sum(octet_length(entry::text)) over (order by place) as total
        from jsonb_path_query(stored, '$[0 to $n - 1]', jsonb_build_object('n', entries)) with ordinality e (entry, place)
        where jsonb_typeof(stored) = 'array') listed
    where total <= size
$$;
-- +goose StatementEnd

-- Whether an inbox row is late. As a subquery this would be set up for every tab, and its estimate could turn the JIT compiler on.
-- +goose StatementBegin
create function bff.is_late(member bigint, at timestamptz, publication_no bigint, item bigint) returns boolean language plpgsql stable cost 1 as $$
begin
    return (select is_late from bff.inbox where (member_id, visible_from, publication, item_id) = (member, at, publication_no, item)) is true;
end $$;
-- +goose StatementEnd

grant execute on function bff.cut_text, bff.prefix, bff.short_text, bff.first_entries, bff.is_late to public;
