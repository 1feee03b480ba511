package itemdb

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/publicdata"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// By hand, because one text serves all the tables. A value that takes sixteen times the limit to store
// cannot be short enough, so PostgreSQL need not read it.
const publicDataSQL = `-- name: PublicData :many
select id, case when pg_column_size(public_data) > 16 * $2::integer then null when octet_length(public_data::text) <= $2 then public_data::text end
from %s where id = any ($1::bigint[]) and public_data is not null`

// PublicData implements publicdata.Store.
func (s Items) PublicData(ctx context.Context, table publicdata.Table, ids []int64) (map[int64]*publicdata.JSON, error) {
	rows, _ := s.db.On(postgres.PublicDataReads).Query(ctx, fmt.Sprintf(publicDataSQL, table), ids, publicdata.MaxBytes) // its error comes out of the rows
	var (
		id     int64
		value  *string
		values = map[int64]*publicdata.JSON{}
	)
	_, err := pgx.ForEachRow(rows, []any{&id, &value}, func() error {
		values[id], value = (*publicdata.JSON)(value), nil
		return nil
	})
	return values, postgres.Failure("read public data", err)
}
