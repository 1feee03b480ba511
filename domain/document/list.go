package document

// List is what was published at one moment. It never changes.
type List struct {
	byID, byText, byFingerprint map[string]Match
	texts                       map[string]knownText // by hash
	versions                    map[Version]*Version
}

type knownText struct{ text, fingerprint string }

// Match is the published documents that a request names: one, or all that have the text which it sends. It is nil if there is none.
type Match []*Document

// next returns the list of other documents. A document whose hash this list knows may come without its text.
func (l *List) next(documents []*Document, fingerprintOf func(text string) string) *List {
	next := &List{
		byID: map[string]Match{}, byText: map[string]Match{}, byFingerprint: map[string]Match{},
		texts: map[string]knownText{}, versions: map[Version]*Version{},
	}
	for _, d := range documents {
		known, isKnown := l.texts[d.Hash]
		if !isKnown {
			known = knownText{d.Text, fingerprintOf(d.Text)}
		}
		d.Text, next.texts[d.Hash] = known.text, known
		next.byID[d.ID] = Match{d}
		next.byText[d.Text] = append(next.byText[d.Text], d)
		if known.fingerprint != "" {
			next.byFingerprint[known.fingerprint] = append(next.byFingerprint[known.fingerprint], d)
		}
		for _, version := range d.Versions {
			if next.versions[version] == nil {
				next.versions[version] = &version
			}
		}
	}
	return next
}

// ByID finds an id, however a client spells it.
func (l *List) ByID(id string) Match {
	if match := l.byID[id]; match != nil || id == "" || len(l.byID) == 0 {
		return match
	}
	return l.byID[NormalID(id)]
}

// ByText finds a text, or else the texts that have its fingerprint.
func (l *List) ByText(text string, fingerprintOf func(text string) string) Match {
	if match := l.byText[text]; match != nil || len(l.byText) == 0 {
		return match
	}
	return l.byFingerprint[fingerprintOf(text)]
}

// Version returns nil unless the version is published.
func (l *List) Version(claimed Version) *Version { return l.versions[claimed] }
