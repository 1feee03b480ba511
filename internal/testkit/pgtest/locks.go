package pgtest

// LockWaiters ends a select with the sessions of the current database that wait for a lock. It leaves out the upkeep
// of chat summaries, which every server runs by itself, and which waits briefly at any moment for a locked chat table.
const LockWaiters = ` from pg_stat_activity
	where datname = current_database() and wait_event_type = 'Lock' and query not like '%bff.update_chat_summaries(%'`
