package operations_test

import (
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// createDatabase returns the URL of a new database in an encoding, where clients send LATIN1 unless they say otherwise.
func createDatabase(t *testing.T, encoding string) string {
	t.Helper()
	admin := pgtest.EmptyURL(t)
	address := parse(t, admin)
	address.Path += "_encoded"
	name := address.Path[1:]
	execute(t, admin, `create database `+name+` template template0 encoding '`+encoding+`'`)
	t.Cleanup(func() { execute(t, admin, `drop database `+name+` with (force)`) })
	if encoding != "EUC_KR" { // which has no conversion from LATIN1
		execute(t, admin, `alter database `+name+` set client_encoding = 'LATIN1'`)
	}
	return address.String()
}

func TestADatabaseThatCannotHoldAllTextIsRefusedByItsEncodingsName(t *testing.T) {
	t.Parallel()
	for _, encoding := range []string{"LATIN1", "EUC_KR"} {
		err := migrate(t, createDatabase(t, encoding))
		if err == nil || !strings.Contains(err.Error(), encoding) || !strings.Contains(err.Error(), "UTF8") {
			t.Errorf("%s gives %v; want a refusal that names it and UTF8", encoding, err)
		}
	}
}

func TestTextIsStoredAsUTF8WhateverTheDefaultClientEncoding(t *testing.T) {
	t.Parallel()
	for _, encoding := range []string{"UTF8", "SQL_ASCII"} {
		database := createDatabase(t, encoding)
		proctest.Must(t, migrate(t, database))
		s := apptest.StartOn(t, database, apptest.NewClock(apptest.Noon))
		s.GraphQL(s.ServiceToken(), `mutation { memberUpsert(id: 1, input: {nickname: "ë봄"}) { userErrors { code } } }`, nil).
			WantData(`{"memberUpsert": {"userErrors": []}}`)
		s.GraphQL(s.Token(1), `{ viewer { nickname } }`, nil).WantData(`{"viewer": {"nickname": "ë봄"}}`)
		if s.Count(`select count(*) from member where md5(nickname) = md5('\xc3abebb484'::bytea)`) != 1 {
			t.Errorf("%s holds other bytes than the nickname's", encoding)
		}
	}
}
