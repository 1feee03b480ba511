-- The change log leaves out updates of columns that homefeed does not read, and tells the caches which table has changed.

-- +goose Up
drop procedure if exists bff.watch(regclass, text, text);
