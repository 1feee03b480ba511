-- Trusted documents: the operations that apps publish, and then send by id.

-- +goose Up
-- A row outlasts the versions that have it, so that its id is never given another text.
create table bff.document (
    id   text primary key,
    hash text not null, -- the SHA-256 of body, in hex
    body text not null
);

-- A document is served while a version of a client has it.
create table bff.client_document (
    client       text not null,
    version      text not null,
    document_id  text not null,
    published_at timestamptz not null,
    primary key (client, version, document_id)
);

-- When each operation last ran. It is a table of its own, because every change to client_document makes the instances read that again.
create table bff.document_use (
    client      text not null,
    version     text not null,
    document_id text not null, -- empty for the row that says when a request last named the version
    operation   text not null,
    used_at     timestamptz not null,
    primary key (client, version, document_id, operation)
);
