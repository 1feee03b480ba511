// Package news has the rule for who gets which news, publishes it to inboxes, and reads what a member may see of it.
//
// The rule is that a member has an item if their active follow began at or before its publication, and the item is within the retention.
// An inbox is a list of pointers that makes reading quick. Every row that it gives goes through the rule again,
// so a row too many shows nothing, and an unfollow needs no clean-up.
//
// An item is stored once, as a Record. Its text is read from the source row, so an edit or a deletion touches no inbox.
//
// A read finds its rows in one of three places:
//
//   - The member's inbox has the top of their news. The tab, pages and the badge begin there.
//   - A series is one creator's rows of one type, and all their followers share it in the cache. Groups are read from series,
//     and so are the tab and the badge below the inbox. So a post costs the streams that select them no statement each.
//   - Otherwise SQL reads by the rule, from the follows and the creators' items: see RuleRead. A read that passes about 2,000 rows
//     moves to connections that rest between statements, so that it costs other members little.
package news
