// Package documentdb stores the documents that apps publish, and when each was last used.
package documentdb

import (
	"context"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/document"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// Documents is the store of trusted documents.
type Documents struct{ db *postgres.DB }

// New returns that store.
func New(db *postgres.DB) Documents { return Documents{db} }

// write runs one writer's transaction at a time. Each writes many rows, so two at once could deadlock.
func write[T any](ctx context.Context, s Documents, doing string, work func(postgres.Tx) (T, error)) (T, error) {
	return postgres.Transact(ctx, s.db.On(postgres.Documents), doing, func(tx postgres.Tx) (none T, err error) {
		if err := tx.Lock(ctx, postgres.DocumentsLock, ""); err != nil {
			return none, err
		}
		return work(tx)
	})
}

// Publish adds documents to a version, and returns how many of them it did not have.
// If an id has another text already, it stores nothing and returns a [*document.TakenError].
func (s Documents) Publish(ctx context.Context, version document.Version, documents []*document.Document, now time.Time) (added int64, err error) {
	var given sqlc.AddDocumentsParams
	for _, d := range documents {
		given.IDs, given.Hashes, given.Bodies = append(given.IDs, d.ID), append(given.Hashes, d.Hash), append(given.Bodies, d.Text)
	}
	return write(ctx, s, "publish the documents", func(tx postgres.Tx) (int64, error) {
		if err := tx.AddDocuments(ctx, given); err != nil {
			return 0, err
		}
		taken, err := tx.DocumentsWithOtherText(ctx, sqlc.DocumentsWithOtherTextParams{IDs: given.IDs, Hashes: given.Hashes})
		if err != nil {
			return 0, err
		}
		if len(taken) > 0 {
			return 0, &document.TakenError{IDs: taken}
		}
		return tx.AddClientDocuments(ctx, sqlc.AddClientDocumentsParams{Client: version.Client, Version: version.Name, IDs: given.IDs, PublishedAt: now})
	})
}

// Retire removes a version. It returns how many documents that had, and how many of them no other version has.
func (s Documents) Retire(ctx context.Context, version document.Version) (documents, withdrawn int64, err error) {
	row, err := write(ctx, s, "retire the version", func(tx postgres.Tx) (sqlc.RetireClientVersionRow, error) {
		return tx.RetireClientVersion(ctx, sqlc.RetireClientVersionParams{Client: version.Client, Version: version.Name})
	})
	return row.Documents, row.Withdrawn, err
}

// Published implements document.Store.
func (s Documents) Published(ctx context.Context, knownHashes []string) ([]*document.Document, error) {
	rows, err := s.db.On(postgres.Documents).PublishedDocuments(ctx, sqlc.PublishedDocumentsParams{KnownHashes: knownHashes, ChangeLogID: s.db.ChangeLogID()})
	return core.Map(rows, func(row sqlc.PublishedDocumentsRow) *document.Document {
		d := &document.Document{ID: row.ID, Hash: row.Hash, Text: row.Body}
		for i, client := range row.Clients {
			d.Versions = append(d.Versions, document.Version{Client: client, Name: row.Versions[i]})
		}
		return d
	}), postgres.Failure("read the published documents", err)
}

// Versions returns the published versions, each client's oldest first.
func (s Documents) Versions(ctx context.Context) ([]document.Publication, error) {
	rows, err := s.db.On(postgres.Documents).ClientVersions(ctx)
	return core.Map(rows, func(row sqlc.ClientVersionsRow) document.Publication {
		return document.Publication{Version: document.Version{Client: row.Client, Name: row.Version}, Documents: row.Documents, At: row.PublishedAt}
	}), postgres.Failure("read the published versions", err)
}

// Uses returns when each use last happened.
func (s Documents) Uses(ctx context.Context) (map[document.Use]time.Time, error) {
	rows, err := s.db.On(postgres.Documents).DocumentUses(ctx)
	uses := make(map[document.Use]time.Time, len(rows))
	for _, row := range rows {
		uses[document.Use{Version: document.Version{Client: row.Client, Name: row.Version}, DocumentID: row.DocumentID, Operation: row.Operation}] = row.UsedAt
	}
	return uses, postgres.Failure("read the documents' use", err)
}

// RecordUses implements document.Store.
func (s Documents) RecordUses(ctx context.Context, uses map[document.Use]time.Time) error {
	var p sqlc.RecordDocumentUsesParams
	for use, at := range uses {
		p.Clients, p.Versions = append(p.Clients, use.Version.Client), append(p.Versions, use.Version.Name)
		p.IDs, p.Operations, p.Times = append(p.IDs, use.DocumentID), append(p.Operations, use.Operation), append(p.Times, at)
	}
	_, err := write(ctx, s, "record the documents' use", func(tx postgres.Tx) (none struct{}, _ error) { return none, tx.RecordDocumentUses(ctx, p) })
	return err
}

// HasTables reports false for the database of a release that knew no documents.
func (s Documents) HasTables(ctx context.Context) (bool, error) {
	has, err := s.db.On(postgres.Documents).HasDocumentTables(ctx)
	return has, postgres.Failure("look for the documents' tables", err)
}
