package cache

// PublicDataChanges lists the rows whose column public_data has changed, by their ids alone.
// Rows of different tables that share an id only cost a needless reload.
type PublicDataChanges struct {
	IDs []int64
	All bool // there are too many to list
}

// NewForPublicData returns a cache that changes to creators leave as it is. The CreatorID of its keys is the id of a row,
// and a change to that row's public_data invalidates the value.
func NewForPublicData[K comparable, V any](tracker *Tracker, maxBytes uint64, size func(V) int) *Keyed[K, V] {
	return &Keyed[K, V]{tracker: tracker, changes: &tracker.publicData, maxBytes: maxBytes, size: size, entries: map[K]entry[V]{}}
}

func (t *Tracker) invalidatePublicData(changes PublicDataChanges) {
	for _, id := range changes.IDs {
		t.invalidate(t.publicData.of(id))
	}
	if changes.All {
		for slot := range int64(slots) {
			t.invalidate(t.publicData.of(slot))
		}
	}
}
