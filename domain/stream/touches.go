package stream

import (
	"time"

	"github.com/homefeed-bff/homefeed/domain/following"
)

// parts is a set of the things that a stream holds: the viewer, and the sections of each field.
type parts uint64

const (
	viewerPart parts = 1
	allParts         = ^parts(0)
)

func sectionPart(index int) parts { return 2 << index }

// partsWhere returns the sections that pass a test.
func partsWhere(sections []*following.Section, passes func(*following.Section) bool) (found parts) {
	for i, section := range sections {
		if passes(section) {
			found |= sectionPart(i)
		}
	}
	return found
}

// partsTouchedBy returns the parts that a kind of change can alter.
func partsTouchedBy(sections []*following.Section, cause following.Cause) parts {
	touched := partsWhere(sections, func(s *following.Section) bool { return s.IsTouchedBy(cause) })
	if cause.TouchesViewer() {
		touched |= viewerPart
	}
	return touched
}

// touchedByCreators returns the parts that changes, by creator, can touch. It needs no follow that the stream
// has not read yet, because the sections are read after the viewer.
func (s *Stream) touchedByCreators(changes map[int64]parts) (touched parts) {
	viewer := s.viewer.Load()
	if viewer == nil || len(changes) == 0 {
		return 0
	}
	if len(viewer.Follows) < len(changes) {
		for _, follow := range viewer.Follows {
			touched |= changes[follow.CreatorID]
		}
		return touched
	}
	for creatorID, ofCreator := range changes {
		if viewer.IsFollowing(creatorID) {
			touched |= ofCreator
		}
	}
	return touched
}

func (s *Stream) touchedByTime(now time.Time) (touched parts) {
	for _, held := range s.sections {
		if at := held.outdatedAt.Load(); at != 0 && at <= now.UnixMicro() {
			touched |= sectionPart(held.index)
		}
	}
	return touched
}
