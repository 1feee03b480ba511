package members_test

import "testing"

func TestACalendarURLDoesNotPassToTheNextMemberWithTheSameID(t *testing.T) {
	for name, removal := range map[string]string{
		"deleted":               `delete from member where id = 10`,
		"deleted by replicator": `set local session_replication_role = replica; delete from member where id = 10`,
		"given another id":      `update member set id = 99 where id = 10`,
		"truncated":             `truncate member`,
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			old := w.calendarPath(fan)
			w.wantEvents(old, "UID")
			w.Exec(removal + `; insert into member (id, nickname) values (10, 'somebody else')`)
			w.wantNoCalendar(old)
			w.wantEvents(w.calendarPath(fan), "UID")
			w.wantNoCalendar(old)
		})
	}
}

func TestACalendarURLOutlastsAnUpsertOfItsMemberAndTheDeletionOfAnother(t *testing.T) {
	w := start(t)
	address := w.calendarPath(fan)
	w.Exec(`insert into member (id, nickname) values (10, 'renamed') on conflict (id) do update set id = excluded.id, nickname = excluded.nickname;
		delete from member where id = 11`)
	w.wantEvents(address, "UID")
}
