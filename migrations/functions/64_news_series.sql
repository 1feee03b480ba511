-- Reading series: one creator's items of one type, from a place down. See news.SeriesRead.
-- The arrays have one element for each read, and each row says which read it answers. A read goes past its size to finish a publication.

-- It reads nothing but the index.
create or replace function bff.series_rows(creators bigint[], types text[], times timestamptz[], publications bigint[], sizes integer[])
returns table (read bigint, visible_from timestamptz, publication bigint, item_id bigint, published_at timestamptz)
language plpgsql stable set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
    return query
        select r.no, i.* from unnest(creators, types, times, publications, sizes) with ordinality r (creator, type, at, below, size, no)
        cross join lateral (select n.visible_from, n.publication, n.id, n.published_at from bff.news_item n
                            where n.creator_id = r.creator and n.type = r.type and (n.visible_from, n.publication) <= (r.at, r.below)
                            order by n.visible_from desc, n.publication desc fetch first (r.size) rows with ties) i;
end $$;

-- The same, less the items that were published or became visible too early, whose source is inactive, or that are for adults if the read is not.
create or replace function bff.sifted_series_rows(
    creators bigint[], types text[], times timestamptz[], publications bigint[], sizes integer[], published timestamptz[], visible timestamptz[], adults boolean[])
returns table (read bigint, visible_from timestamptz, publication bigint, item_id bigint, published_at timestamptz)
language plpgsql stable set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
    return query
        select r.no, i.* from unnest(creators, types, times, publications, sizes, published, visible, adults) with ordinality r (creator, type, at, below, size, since, down_to, adult, no)
        cross join lateral (select n.visible_from, n.publication, n.id, n.published_at from bff.news_item n
                            where n.creator_id = r.creator and n.type = r.type and (n.visible_from, n.publication) <= (r.at, r.below)
                              and n.visible_from >= r.down_to and n.published_at >= r.since
                              and (select r.adult or not s.is_adult from bff.news_item whole, bff.source_of(whole) s where whole.id = n.id)
                            order by n.visible_from desc, n.publication desc fetch first (r.size) rows with ties) i;
end $$;
