package creator

import (
	"context"
	"slices"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// Purchase names a member's purchase of a post.
type Purchase struct{ MemberID, PostID int64 }

// The errors of a purchase that names something unknown.
var (
	ErrNoPost  = core.FieldError(core.NotFound, "postId", "there is no such post: check postId")
	ErrNoBuyer = core.FieldError(core.NotFound, "memberId", "there is no such member: check memberId")
)

// PurchaseStore keeps purchases.
type PurchaseStore interface {
	// Latest is for a viewer who was read without their latest purchases. It returns nil rather than wait for a locked table.
	Latest(ctx context.Context, memberID int64) (*member.LatestPurchases, error)
	// AreActive reports of each purchase whether it was made and not refunded.
	AreActive(ctx context.Context, purchases []Purchase) ([]bool, error)
	// SetActive records a purchase or a refund. It fails with ErrNoPost or ErrNoBuyer, except for the refund of a stored purchase.
	SetActive(ctx context.Context, purchase Purchase, isActive bool) error
}

// Paywall decides to whom a paid post is locked. It caches nothing, so a purchase or a refund holds from the next read.
type Paywall struct {
	Store PurchaseStore
	// OnMissed counts a call of LockedTo that locked every paid post, because purchases could not be read.
	OnMissed func()
}

// Access is a member's wish to read a post.
type Access struct {
	MemberID, PostID, CreatorID int64
	Price                       int
}

func (a Access) needsPurchase() bool { return a.Price > 0 && a.MemberID != a.CreatorID }

// After this long, a stream reads its news again if it could not read the member's purchases.
const purchaseRetry = time.Second

type needsPurchasesKey struct{}

// NeedingPurchases makes LockedTo wait for purchases, or fail without them. It is for the look-ups of a stream's event,
// since no later event would correct a post that they had locked.
func NeedingPurchases(ctx context.Context) context.Context {
	return context.WithValue(ctx, needsPurchasesKey{}, true)
}

// LockedTo is Locked for one viewer's accesses, and seldom needs a statement. While their purchases cannot be read, every paid post is locked.
func (p *Paywall) LockedTo(ctx context.Context, viewer *member.Viewer, accesses []Access) (_ []bool, err error) {
	arePaid := core.Map(accesses, Access.needsPurchase)
	if !slices.Contains(arePaid, true) {
		return arePaid, nil
	}
	latest := viewer.Purchases
	if ctx.Value(needsPurchasesKey{}) != nil {
		return p.locked(ctx, accesses, latest)
	}
	if latest == nil { // a stream keeps its viewer after the lock has gone
		if latest, err = p.Store.Latest(ctx, viewer.ID); err != nil {
			return nil, err
		}
	}
	if latest != nil {
		if locked, err := p.locked(ctx, accesses, latest); !core.Is(err, core.Unavailable) {
			return locked, err
		}
	}
	p.OnMissed()
	viewer.Now.Expect(viewer.Now.Time.Add(purchaseRetry))
	return arePaid, nil
}

// Locked is the one rule for paid posts: a post with a price is locked to everyone but its creator and those with an
// active purchase. It answers for each access in order, with at most one statement.
func (p *Paywall) Locked(ctx context.Context, accesses []Access) ([]bool, error) {
	return p.locked(ctx, accesses, nil)
}

// locked asks the store only about the purchases that latest, which may be nil, does not tell of.
func (p *Paywall) locked(ctx context.Context, accesses []Access, latest *member.LatestPurchases) ([]bool, error) {
	var (
		unknown   []Purchase
		unknownAt []int
	)
	locked := make([]bool, len(accesses))
	for i, access := range accesses {
		switch hasBought, isKnown := latest.HasBought(access.PostID); {
		case !access.needsPurchase():
		case isKnown:
			locked[i] = !hasBought
		default:
			unknown, unknownAt = append(unknown, Purchase{access.MemberID, access.PostID}), append(unknownAt, i)
		}
	}
	if unknown == nil {
		return locked, nil
	}
	active, err := p.Store.AreActive(ctx, unknown)
	if err != nil {
		return nil, err
	}
	for i, at := range unknownAt {
		locked[at] = !active[i]
	}
	return locked, nil
}

// SetAccess records a purchase or a refund. Repeating it changes nothing.
func (p *Paywall) SetAccess(ctx context.Context, purchase Purchase, isGranted bool) error {
	return p.Store.SetActive(ctx, purchase, isGranted)
}

// ShownPost is a post as one caller gets it. A locked one holds no text and no image.
// The API takes only this type, so that a stored Post cannot reach a client by mistake.
type ShownPost struct {
	Post
	IsLocked bool
}

// Show returns the posts as a viewer gets them. A nil post stays nil.
func (p *Paywall) Show(ctx context.Context, viewer *member.Viewer, posts []*Post) ([]*ShownPost, error) {
	locked, err := p.LockedTo(ctx, viewer, core.Map(posts, func(post *Post) Access { return post.accessBy(viewer.ID) }))
	if err != nil {
		return nil, err
	}
	shown := make([]*ShownPost, len(posts))
	for i, post := range posts {
		shown[i] = post.shown(locked[i])
	}
	return shown, nil
}

// ForCreator returns the post as its own creator gets it. Nil stays nil.
func (p *Post) ForCreator() *ShownPost { return p.shown(false) }

// forService returns the post as a service gets it, which has no purchases.
func (p *Post) forService() *ShownPost { return p.shown(p.accessBy(core.NoID).needsPurchase()) }

func (p *Post) accessBy(memberID int64) Access {
	if p == nil {
		return Access{}
	}
	return Access{MemberID: memberID, PostID: p.ID, CreatorID: p.CreatorID, Price: p.Price}
}

func (p *Post) shown(isLocked bool) *ShownPost {
	if p == nil {
		return nil
	}
	shown := &ShownPost{Post: *p, IsLocked: isLocked}
	if isLocked {
		shown.Text, shown.TextOmitted, shown.ImagePath = "", false, nil
	}
	return shown
}
