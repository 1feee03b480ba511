// Package inbox keeps a bounded copy of the newest news that the rule gives each active member.
//
// No answer depends on a delivery, because each read checks the inbox against PostgreSQL:
//
//  1. Publishing adds a hash of the item's row to its creator's Checksum, in the item's transaction.
//  2. After the commit, the row is appended to the inboxes of the creator's active followers.
//  3. A read adds up the member's follows and their creators' checksums. If the inbox has the same sum, it lacks nothing.
//  4. If the sums differ, the read tries adding each creator's latest rows from the cache.
//  5. If they still differ, it builds the inbox from the rule, and leaves it for Reader.Save to store.
//
// So a delivery needs no transaction, lock or order. One check covers a lost write, a failover, a restore, a new follow
// and a race with publishing. All of that logic is here, and a Store only keeps bytes.
package inbox
