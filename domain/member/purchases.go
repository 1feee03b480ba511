package member

import "slices"

// LatestPurchases is what a member has bought of the latest posts. It is read with the member, so that
// a tab seldom needs another statement for purchases.
type LatestPurchases struct {
	PostIDs []int64 // of the active purchases
	DownTo  *int64  // it does not tell of lower ids; nil: it tells of all
}

// HasBought reports whether the member has an active purchase of a post, if the list can tell. A nil list tells of no post.
func (l *LatestPurchases) HasBought(postID int64) (hasBought, isKnown bool) {
	if l == nil || l.DownTo != nil && postID < *l.DownTo {
		return false, false
	}
	return slices.Contains(l.PostIDs, postID), true
}
