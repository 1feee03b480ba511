package itemdb

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// Purchases implements creator.PurchaseStore.
type Purchases struct {
	db     *postgres.DB
	latest *postgres.SharedQuery[int64, *member.LatestPurchases]
	active *postgres.SharedQuery[[]creator.Purchase, []bool]
}

// NewPurchases returns the store of purchases.
func NewPurchases(db *postgres.DB) Purchases {
	s := Purchases{db: db}
	s.latest = postgres.NewSharedQuery(db, "LatestPurchases", s.readLatest)
	s.active = postgres.NewSharedQuery(db, "Purchases", func(ctx context.Context, requests [][]creator.Purchase) ([][]bool, error) {
		return ActivePurchases(ctx, db.On(postgres.PurchaseReads), requests)
	})
	return s
}

// Latest implements creator.PurchaseStore.
func (s Purchases) Latest(ctx context.Context, memberID int64) (*member.LatestPurchases, error) {
	purchases, err := s.latest.Do(ctx, memberID)
	return purchases, postgres.Failure("read the latest purchases", err)
}

func (s Purchases) readLatest(ctx context.Context, memberIDs []int64) ([]*member.LatestPurchases, error) {
	rows, _ := s.db.On(postgres.InboxReads).Query(ctx, `select post_ids, down_to from bff.latest_purchases($1, ignores_errors => false)`, memberIDs) // its error comes out of the rows
	found, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[member.LatestPurchases])
	if len(found) < len(memberIDs) { // the table is locked
		found = make([]*member.LatestPurchases, len(memberIDs))
	}
	return found, err
}

// AreActive implements creator.PurchaseStore.
func (s Purchases) AreActive(ctx context.Context, purchases []creator.Purchase) ([]bool, error) {
	active, err := s.active.Do(ctx, purchases)
	return active, postgres.Failure("read purchases", err)
}

// One look into the index for each pair, however many purchases a member has. Most pairs return no row.
const purchasesSQL = `
select q.place - 1
from unnest((select $1::bigint[]), (select $2::bigint[])) with ordinality q (member_id, post_id, place)
cross join lateral (select from post_purchase where member_id = q.member_id and post_id = q.post_id and is_active offset 0) p`

// ActivePurchases reports for each request which of its purchases are active.
func ActivePurchases(ctx context.Context, on postgres.Share, requests [][]creator.Purchase) ([][]bool, error) {
	total := 0
	for _, request := range requests {
		total += len(request)
	}
	members, posts := make([]int64, 0, total), make([]int64, 0, total)
	active, results := make([]bool, total), make([][]bool, len(requests))
	for i, request := range requests {
		results[i] = active[len(members):][:len(request)]
		for _, purchase := range request {
			members, posts = append(members, purchase.MemberID), append(posts, purchase.PostID)
		}
	}
	rows, _ := on.Query(ctx, purchasesSQL, members, posts) // its error comes out of the rows
	var index int64
	_, err := pgx.ForEachRow(rows, []any{&index}, func() error {
		active[index] = true
		return nil
	})
	return results, err
}

// SetActive implements creator.PurchaseStore.
func (s Purchases) SetActive(ctx context.Context, purchase creator.Purchase, isActive bool) error {
	_, err := postgres.Transact(ctx, s.db.On(postgres.BackOffice), "store a purchase", func(tx postgres.Tx) (none struct{}, err error) {
		if !isActive {
			if stored, err := tx.RefundPurchase(ctx, sqlc.RefundPurchaseParams(purchase)); err != nil || stored > 0 {
				return none, err
			}
		}
		if _, err := tx.PostOwner(ctx, purchase.PostID); err != nil {
			return none, postgres.IfNoRow(err, creator.ErrNoPost)
		}
		if _, err := tx.LockBuyer(ctx, purchase.MemberID); err != nil || !isActive {
			return none, postgres.IfNoRow(err, creator.ErrNoBuyer)
		}
		return none, tx.GrantPurchase(ctx, sqlc.GrantPurchaseParams(purchase))
	})
	return err
}
