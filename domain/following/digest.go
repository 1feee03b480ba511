package following

import (
	"encoding/json"
	"hash/maphash"
)

// digests tell sections apart without keeping them. Zero is a section that the client lacks.
type digests [len(Sections)]uint64

var digestSeed = maphash.MakeSeed()

func (c *Contents) digests() digests {
	d := digests{digest(c.Creators), digest(c.OnAir), digest(c.Chats), digest(c.Schedules), digest(c.News)}
	for i, err := range c.Errors {
		if err != nil {
			d[i] = 0
		}
	}
	return d
}

// digest hashes the exported fields, which are the ones that a client can see.
func digest[T any](items []T) uint64 {
	var hash maphash.Hash
	hash.SetSeed(digestSeed)
	_ = json.NewEncoder(&hash).Encode(items) // plain values, and a hash takes every write
	return hash.Sum64() | 1
}

// changedSince names the sections worth an event. A failure alone is not: the client keeps what it has.
func (d digests) changedSince(sent *digests) (sections []Section) {
	for i, section := range Sections {
		if sent == nil || d[i] != 0 && d[i] != sent[i] {
			sections = append(sections, section)
		}
	}
	return sections
}
