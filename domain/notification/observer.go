package notification

// Outcome is how a try ended.
type Outcome string

// The outcomes.
const (
	Sent    Outcome = "sent"
	Failed  Outcome = "failed"  // it is tried again
	Refused Outcome = "refused" // the receiver answered 410, which is final
	Expired Outcome = "expired" // it waited for longer than MaxAge
)

// Reason is why a live or an item was not sent, or why a member was left out.
type Reason string

// The reasons for a live or an item.
const (
	Load      Reason = "load"       // it came in a load, or was found by a scan or a rebuild
	Repeat    Reason = "repeat"     // it shows again, or it came inactive in a load
	Restored  Reason = "restored"   // it became visible before the database was restored, so it may have notified already
	TooOld    Reason = "too_old"    // it was over MaxAge old before sending began
	Hidden    Reason = "hidden"     // it was deleted, hidden or off air when its turn came
	LongBurst Reason = "long_burst" // its burst had maxSubjects newer items
	Discarded Reason = "discarded"  // it waited when notifications were turned off, came from a dump, or no instance had a webhook
)

// The reasons for a member.
const (
	Read     Reason = "read"      // they have read it
	Level    Reason = "level"     // they have turned such notifications off
	NotShown Reason = "not_shown" // their tab does not show it
)

// Observer learns how sending goes.
type Observer interface {
	Tried(outcome Outcome, recipients int)
	Suppressed(reason Reason, subjects int)
	LeftOut(reason Reason, members int)
}

// tally counts by reason. It is reported only once the step that it belongs to is stored, so a repeated step counts once.
type tally map[Reason]int

func (t tally) report(to func(Reason, int)) {
	for reason, count := range t {
		to(reason, count)
	}
}
