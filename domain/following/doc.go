// Package following is the following tab: what its sections hold, in what order, and when they change.
// sections.go defines each section.
//
// GraphQL, the legacy route and streams all ask a Reader for the viewer, and then for a Tab.
// The tab reads its sections in parallel, each once, and each fails alone.
//
// A tab reads the member's own data afresh: their account and relations, their chats, their inbox and, if the news has a paid post,
// their latest purchases. Creators' data is the same for all followers, so it comes from caches. The clock and the member's
// rules are applied to it on each read.
//
// What a home screen adds to the tab usually takes no statement. isOnAir comes from the cached lives, a news item's target from
// the cached item unless its whole text is selected, and unreadNewsCount from the same inbox as recentNews.
package following
