package demo

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/api/auth"
)

const (
	// MainMember is the member whose tab a newcomer sees first.
	MainMember int64 = 101
	// MainCreator is a creator whom MainMember follows.
	MainCreator = moonlight
	// TokenLife is how long the tokens that the demo hands out are valid.
	TokenLife = 7 * 24 * time.Hour
)

// BackOffice is the service that sells posts and takes them down.
var BackOffice = core.Caller{Kind: core.Service, ServiceName: "demo-back-office"}

// descriptions names the members whom a visitor may be, and says what each is good for trying.
var descriptions = map[int64]string{
	MainMember: "In Korea, identity verified. Follows most creators.",
	102:        "In the US, where adult content needs no verification.",
	103:        "In Korea and not verified, so adult content stays hidden.",
}

type persona struct {
	ID              int64  `json:"id,string"`
	Nickname        string `json:"nickname"`
	About           string `json:"about,omitempty"`
	ProfileImageURL string `json:"profileImageUrl"`
	IsActive        bool   `json:"isActive"` // false while they are suspended
	Token           string `json:"token"`
}

type personaList struct {
	Members  []persona `json:"members"`
	Creators []persona `json:"creators"`
	Services []persona `json:"services"`
}

// Personas answers with the members, creators and service whom a visitor may be, each with a new token. Those who are erased are left out.
// It asks for no credentials, so only the demo may serve it.
func (w *World) Personas(signer *auth.Signer) http.HandlerFunc {
	return func(out http.ResponseWriter, r *http.Request) {
		everybody, err := w.personaList(r.Context(), signer)
		if err != nil {
			w.unavailable(out, r, err)
			return
		}
		writeJSON(out, everybody)
	}
}

func (w *World) personaList(ctx context.Context, signer *auth.Signer) (*personaList, error) {
	serviceToken, err := signer.Sign(BackOffice, TokenLife)
	if err != nil {
		return nil, err
	}
	rows, err := w.DB.Pool().Query(ctx, `select id, nickname, profile_image, is_active from member
		where (id between $1 and $2 or id = any($3)) and id not in (select e.id from bff.erased_member e) order by id`,
		moonlight, maple, slices.Collect(maps.Keys(descriptions)))
	if err != nil {
		return nil, fmt.Errorf("read the personas: %w", err)
	}
	var (
		everybody = personaList{
			Members: []persona{}, Creators: []persona{}, // all of them may be erased
			Services: []persona{{Nickname: BackOffice.ServiceName, IsActive: true, Token: serviceToken}},
		}
		p     persona
		image *string
	)
	_, err = pgx.ForEachRow(rows, []any{&p.ID, &p.Nickname, &image, &p.IsActive}, func() (err error) {
		p.About, p.ProfileImageURL = descriptions[p.ID], core.CDN(PicturesPath).ProfileURL(image)
		p.Token, err = signer.Sign(core.Caller{Kind: core.Member, MemberID: p.ID}, TokenLife)
		if p.About != "" {
			everybody.Members = append(everybody.Members, p)
		} else {
			everybody.Creators = append(everybody.Creators, p)
		}
		return err
	})
	return &everybody, err
}
